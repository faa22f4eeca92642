import Phaser from "phaser";

function create() {
  const box = this.add.rectangle(50, 100, 40, 40, 0xffcc00);
  this.input.keyboard.on("keydown-SPACE", () => (box.x += 100));
  window.__hearthProbe = { version: 1, stats: () => ({ x: box.x }) };
}

new Phaser.Game({ width: 320, height: 200, scene: { create } });
