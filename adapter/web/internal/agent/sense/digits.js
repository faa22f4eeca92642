// A row of tiles that shows 2 and 4 is not the number 24, while a score that is
// drawn one digit at a time is one number. Only the gap tells them apart.

/** Digits belong to one number if the gap between them is below this share of the font's size, which is about a space. */
const maxDigitGap = 0.25;

/**
 * Returns a function that is given text nodes in their order. Where one starts
 * with a digit and the last ended with one, it says whether they are one number.
 * @returns {(node: Node) => "joined" | "apart" | ""}
 */
function followDigits() {
  /** @type {Node | undefined} */
  let last;
  /** @type {(node: Node, at: number) => DOMRect} */
  const boxOfCharacter = (node, at) => {
    const range = document.createRange();
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect();
  };
  return (node) => {
    const text = node.nodeValue ?? "";
    const before = last;
    if (text) last = /\d/.test(text.slice(-1)) ? node : undefined;
    if (!before || !/^\d/.test(text)) return "";
    const left = boxOfCharacter(before, (before.nodeValue ?? "").length - 1);
    const right = boxOfCharacter(node, 0);
    const onOneLine = Math.abs(left.bottom - right.bottom) < left.height / 2;
    const fontSize = left.height / 1.2; // a character's box is taller than its font
    return onOneLine && right.left > left.left && right.left - left.right < maxDigitGap * fontSize ? "joined" : "apart";
  };
}

/** @type {CanvasRenderingContext2D | undefined} */
let ruler;

/**
 * Returns where a glyph on a canvas begins and ends, and the gap that would part it from the next.
 * @param {Writing} writing
 * @param {Glyph} glyph
 */
function measureGlyph({ text, x }, { font, align, scale }) {
  ruler ??= /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = font;
  const width = ruler.measureText(text).width * scale;
  const left = x - width * (align === "center" ? 0.5 : /right|end/.test(align) ? 1 : 0);
  return { left, right: left + width, gap: maxDigitGap * scale * Number(/([\d.]+)px/.exec(font)?.[1] ?? 10) };
}

/**
 * Returns the texts on a canvas, with the glyphs of each number joined.
 * @param {Writing[]} writings
 */
function joinGlyphs(writings) {
  const glyphs = writings.flatMap((writing) => (writing.glyph ? [{ writing, row: Math.round(writing.y), ...measureGlyph(writing, writing.glyph) }] : []));
  glyphs.sort((a, b) => a.row - b.row || a.left - b.left);
  const texts = new Map(writings.map((writing) => [writing, writing.text]));
  let first = glyphs[0];
  glyphs.forEach((glyph, i) => {
    const last = glyphs[i - 1];
    const follows = last?.row === glyph.row && glyph.left > (last.left + last.right) / 2 && glyph.left - last.right < last.gap;
    if (!follows) return void (first = glyph);
    texts.set(first.writing, texts.get(first.writing) + glyph.writing.text);
    texts.delete(glyph.writing);
  });
  return [...texts.values()];
}
