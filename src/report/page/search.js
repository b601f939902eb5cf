"use strict";
// Finding tokenised text from what people type: in any case, without accents, and with
// punctuation and clitics joined to their words.

/** The words of a text, without case, accents, punctuation or Moses' escapes. */
function plainWords(text) {
  const bare = text.replace(/&(\w+|#\d+);/g, " ").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return bare.replaceAll("œ", "oe").replaceAll("æ", "ae").replaceAll("ß", "ss").match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Says how a sentence matches `query`: by "line", by "text", or not at all. */
function matcher(query) {
  const [, named, number] = /^(line|l\.?|#)?\s*(\d+)$/i.exec(query.trim()) ?? [];
  const words = plainWords(query);
  const phrase = words.join(" ");
  // Whole words may be cut up in another way, as "don't" is into "do n't".
  const recut = new RegExp(` ${[...words.join("")].join(" ?")} `, "u");
  const isUnspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u.test(phrase);
  return (line, sentence) => {
    if (line === Number(number)) return "line";
    if (named) return undefined;
    const sides = [sentence.source, sentence.target];
    if (words.length === 0) return sides.some((side) => side.includes(query.trim())) ? "text" : undefined;
    sentence.plain ??= sides.map((side) => ` ${plainWords(side).join(" ")} `);
    const isIn = (side) => side.includes(isUnspaced ? phrase : ` ${phrase}`) || recut.test(side);
    return sentence.plain.some(isIn) ? "text" : undefined;
  };
}
