"use strict";

const HUD_HEIGHT = 60;
const WIDTH = COLS * CELL;
const HEIGHT = HUD_HEIGHT + ROWS * CELL;
const FLARE_BUTTON = { x: WIDTH - 45, y: HEIGHT - 28, radius: 56 }; // it takes clicks well beyond its picture
const ALL_EMBERS = LEVELS.flatMap(cellsOf).filter(({ mark }) => LEGEND[mark] === "ember").length;

const SANS = '"Trebuchet MS", "DejaVu Sans", sans-serif';
const SERIF = 'Georgia, "DejaVu Serif", serif';
const MUTED = "#aaa5cf";

/** @satisfies {Record<string, {font: string, colour: string}>} */
const TYPE = {
  logo: { font: `bold 84px ${SERIF}`, colour: "#ffc857" },
  headline: { font: `bold 40px ${SERIF}`, colour: "#ffc857" },
  prompt: { font: `bold 22px ${SANS}`, colour: "#f6ead2" },
  body: { font: `18px ${SANS}`, colour: MUTED },
  small: { font: `15px ${SANS}`, colour: MUTED },
  keycap: { font: `bold 15px ${SANS}`, colour: "#f6ead2" },
  hud: { font: `bold 19px ${SANS}`, colour: SETTINGS.hudText },
  hint: { font: `bold 19px ${SANS}`, colour: SETTINGS.hudAccent },
};

/** Draws a quest, and never changes it. */
class View {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.pen = /** @type {Pen} */ (canvas.getContext("2d", { alpha: false }));
    this.pen.textBaseline = "middle";
  }

  /** @param {Quest} quest */
  draw(quest) {
    // Clearing everything lets the browser skip frames that nobody looked at.
    this.pen.clearRect(0, 0, WIDTH, HEIGHT);
    if (bug("blackout") && quest.hearts < SETTINGS.hearts) return;
    if (quest.phase === "title") return this.title(quest.frame);
    this.pen.translate(0, HUD_HEIGHT);
    this.room(quest);
    this.pen.resetTransform();
    this.hud(quest);
    if (quest.phase !== "playing") this.ending(quest);
  }

  /** @param {number} frame */
  title(frame) {
    this.pen.drawImage(night(this.pen.canvas), 0, 0);
    for (const radius of [150, 112, 78]) disc(this.pen, "#ffc85712", { x: 150, y: 215 }, radius + 3 * Math.sin(frame / 30));
    this.sprite("lantern", 150, 205 + 4 * Math.sin(frame / 45), 3);
    this.fireflies(frame, 360);
    this.text("Lantern", WIDTH / 2 + 20, 160, "logo");
    this.text("Carry the last flame up to the beacon.", WIDTH / 2 + 20, 228, "body");
    this.text("Press any key to begin", WIDTH / 2 + 20, 292, "prompt");

    this.keycap("Arrows", 168, 418, "Move (or WASD)");
    this.keycap("Space", 468, 418, "Flare: dazzle nearby shades");
    /** @type {[SpriteName, string][]} */
    const guide = [["key", "Opens the door"], ["stairs", "The way up"], ["ember", "Gather"], ["spikes", "Avoid"], ["shade", "Avoid"]];
    guide.forEach(([name, label], i) => {
      const x = [120, 322, 500, 646, 786][i];
      this.sprite(name, x, 486, 0.8);
      this.text(label, x + 32, 488, "small", "left");
    });
  }

  /** @param {Quest} quest */
  room({ room, player, frame, stride, flareLeft, mercyLeft, phase }) {
    this.pen.drawImage(scenery(room.level).dark, 0, 0);
    // The radius takes few values, since a halo is kept for each.
    const swell = flareLeft ? 20 * Math.round(7 * Math.sin((Math.PI * flareLeft) / FLARE_FRAMES)) : 2 * Math.sin(frame / 20);
    if (phase !== "lost") this.light(room.level, player, Math.max(1, Math.round(SETTINGS.lanternRadius + swell)));

    for (const { kind, x, y, gone } of room.things) {
      const floats = kind === "ember" || kind === "key" || kind === "heart";
      if (!gone) this.sprite(kind, x, floats ? y + 3 * Math.sin(frame / 24 + x) : y);
    }
    if (mercyLeft > 0) disc(this.pen, "#f2546b88", player, 22 + mercyLeft / 6);
    const hop = stride ? 4 * Math.sin((Math.PI * stride.frame) / stride.frames) : 0;
    this.sprite("keeper", player.x, player.y - hop, player.facing);
    for (const { x, y, dazzled } of room.shades) this.sprite(dazzled ? "dazzled" : "shade", x, y + 2 * Math.sin(frame / 14));
    this.fireflies(frame, ROWS * CELL);
  }

  /**
   * Shows a square of the lit scenery, and shades it back into the dark around it.
   * @param {Level} level
   * @param {Point} at
   * @param {number} radius
   */
  light(level, at, radius) {
    const [x, y, size] = [Math.round(at.x) - radius, Math.round(at.y) - radius, 2 * radius];
    this.pen.drawImage(scenery(level).lit, x, y, size, size, x, y, size, size);
    this.pen.drawImage(halo(level)(radius), x, y);
  }

  /**
   * @param {number} frame
   * @param {number} height
   */
  fireflies(frame, height) {
    for (let i = 1; i <= 12; i++) {
      const x = ((i * 397) % WIDTH) + 30 * Math.sin(frame / 170 + i);
      const y = 20 + ((i * i * 83) % (height - 40)) + 16 * Math.sin(frame / 110 + i * 2);
      box(this.pen, "#ffe9a377", Math.round(x), Math.round(y), 3, 3);
    }
  }

  /** @param {Quest} quest */
  hud(quest) {
    const y = HUD_HEIGHT / 2;
    box(this.pen, SETTINGS.hudBackground, 0, 0, WIDTH, HUD_HEIGHT);
    box(this.pen, SETTINGS.hudAccent, 0, HUD_HEIGHT - 2, WIDTH, 2);
    this.text(`${quest.room.index + 1}/${LEVELS.length}  ${quest.room.level.name}`, 20, y, "hud", "left");
    for (let i = 0; i < Math.max(SETTINGS.hearts, quest.hearts); i++) {
      this.sprite(i < quest.hearts ? "heart" : "noHeart", 260 + i * 36, y);
    }
    this.sprite("ember", 430, y - 2);
    this.text(`${bug("nan-embers") && quest.embers >= 3 ? NaN : quest.embers}/${ALL_EMBERS}`, 454, y, "hud", "left");
    this.sprite(quest.keys > 0 ? "key" : "noKey", 582, y - 1, 0.9);
    if (quest.phase !== "playing") return;
    this.text(quest.hint(), WIDTH - 20, y, "hint", "right");
    this.sprite("lantern", FLARE_BUTTON.x, FLARE_BUTTON.y, 0.7);
  }

  /** @param {Quest} quest */
  ending({ phase, embers, frame }) {
    const won = phase === "won";
    box(this.pen, won ? "#ffc857" : "#57547a", 198, 148, 564, 294);
    box(this.pen, "#121129", 200, 150, 560, 290);
    if (won) this.sprite("beacon", WIDTH / 2, 228, 1.2);
    this.sprite(won ? "ember" : "shade", WIDTH / 2, (won ? 196 : 212) + 2 * Math.sin(frame / 16), 1.5);
    this.text(won ? "The beacon is lit!" : "Your flame went out", WIDTH / 2, 295, "headline");
    this.text(`${won ? "You win" : "Game over"}, with ${embers} of ${ALL_EMBERS} embers.`, WIDTH / 2, 342, "body");
    this.text("Press Space or Enter to play again", WIDTH / 2, 396, "prompt");
  }

  /**
   * @param {string} key
   * @param {number} x
   * @param {number} y
   * @param {string} does
   */
  keycap(key, x, y, does) {
    box(this.pen, "#27214e", x, y - 16, 88, 35);
    box(this.pen, "#443d7a", x, y - 16, 88, 30);
    this.text(key, x + 44, y, "keycap");
    this.text(does, x + 102, y, "body", "left");
  }

  /**
   * @param {SpriteName} name
   * @param {number} x
   * @param {number} y
   */
  sprite(name, x, y, scale = 1) {
    const image = sprite(name)(scale);
    this.pen.drawImage(image, Math.round(x - image.width / 2), Math.round(y - image.height / 2));
  }

  /**
   * @param {string} words
   * @param {number} x
   * @param {number} y
   * @param {keyof typeof TYPE} type
   * @param {CanvasTextAlign} align
   */
  text(words, x, y, type, align = "center") {
    this.pen.font = TYPE[type].font;
    this.pen.fillStyle = TYPE[type].colour;
    this.pen.textAlign = align;
    this.pen.fillText(words, x, y);
  }
}
