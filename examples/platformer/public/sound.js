/** Each sound is a few short notes, in hertz. */
const TUNES = { jump: [330, 494], key: [784, 988, 1319], door: [392, 494, 587, 784], death: [220, 165, 110] };
const NOTE = 0.07; // seconds

/** @type {AudioContext | undefined} Browsers allow sound only after an input, so it is made at the first sound. */
let audio;

/** @param {keyof typeof TUNES} name */
export function playSound(name) {
  audio ??= new AudioContext();
  if (audio.state === "suspended") void audio.resume();
  const start = audio.currentTime;
  const end = start + (TUNES[name].length + 1) * NOTE;
  const voice = audio.createOscillator();
  const volume = audio.createGain();
  voice.type = "triangle";
  voice.frequency.value = TUNES[name][0];
  TUNES[name].forEach((pitch, i) => voice.frequency.setValueAtTime(pitch, start + i * NOTE));
  volume.gain.setValueAtTime(0.2, start);
  volume.gain.linearRampToValueAtTime(0, end);
  voice.connect(volume).connect(audio.destination);
  voice.onended = () => volume.disconnect();
  voice.start(start);
  voice.stop(end);
}
