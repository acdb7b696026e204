// Brings the embedded engine's regular expressions into line with the standard.
(function installRegExps() {
  'use strict';

  // With the flag `v`, the engine refuses `-`, `/` and doubled punctuation even outside a class. So it
  // gets them as escapes, whose many zeros let `source` turn them back.
  const PIECE = /\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\[^]|\(\?(?:<[=!]|<[^>]*>|[a-z-]*:|[=!])|[-/[\]]|([&!#%,:;<=>@`~])(?=\1)/g;
  const ESCAPED = /\\u\{0{12}(\w\w)\}/g;

  function escapePunctuation(source) {
    let depth = 0;
    return source.replace(PIECE, piece => {
      if (piece === '[' || piece === ']') depth += piece === '[' ? 1 : -1;
      else if (depth === 0 && piece.length === 1) return `\\u{${piece.charCodeAt(0).toString(16).padStart(14, 0)}}`;
      return piece;
    });
  }

  // The engine takes no NUL in a script. In a string, a regex or a comment, the escape means the same.
  const textsWithNul = [];
  function escapeNuls(text) {
    if (!text.includes('\0')) return text;
    textsWithNul.push(text);
    return text.replace(/\\[^]|\0/g, piece => (piece.endsWith('\0') ? '\\x00' : piece));
  }

  // The standard has `source` escape slashes and line ends, as Node does. This engine does not.
  const rawSource = Object.getOwnPropertyDescriptor(globalThis.RegExp.prototype, 'source').get;
  const LINE_ENDS = { '\n': '\\n', '\r': '\\r', '\u2028': '\\u2028', '\u2029': '\\u2029' };
  Object.defineProperty(globalThis.RegExp.prototype, 'source', {
    get() {
      let [source, inClass] = [rawSource.call(this), false];
      const withNuls = textsWithNul.length > 0 && source.replaceAll('\\x00', '\0');
      if (textsWithNul.some(text => text.includes(`/${withNuls}/`))) source = withNuls;
      if (this.unicodeSets) source = source.replace(ESCAPED, (_, code) => String.fromCharCode(parseInt(code, 16)));
      return source.replace(/\\[^]|[[\]/\n\r\u2028\u2029]/g, piece => {
        if (piece === '[' || piece === ']') inClass = piece === '[';
        return piece === '/' && !inClass ? '\\/' : LINE_ENDS[piece.at(-1)] ?? piece;
      });
    },
  });

  const Native = globalThis.RegExp;
  function RegExp(pattern, flags) {
    if (pattern instanceof Native && flags === undefined) {
      return new.target ? Reflect.construct(Native, [pattern], new.target) : pattern;
    }
    const source = pattern instanceof Native ? pattern.source : pattern;
    const needsEscapes = source !== undefined && String(flags).includes('v');
    return Reflect.construct(Native, [needsEscapes ? escapePunctuation(String(source)) : source, flags], new.target ?? Native);
  }
  Object.setPrototypeOf(RegExp, Native);
  RegExp.prototype = Native.prototype;
  globalThis.RegExp = Native.prototype.constructor = RegExp;

  // Comments and strings are matched only to pass over them. A slash after an operand is a division.
  const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|(['"`])(?:\\[^]|(?!\1)[^\\])*\1/;
  const LITERAL = /\/(?<=(?:^|[^\w$)\]\s]|\breturn)\s*\/)((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[\n])+)\/([a-z]*)/;
  const TOKEN = new Native(`${COMMENT_OR_STRING.source}|${LITERAL.source}`, 'g');

  // A script's text with its `v` literals mended, if `error` may be about one. Any other error is thrown.
  function mendLiterals(error, text) {
    if (!(error instanceof SyntaxError && error.message.endsWith('in regular expression'))) throw error;
    const mended = text.replace(TOKEN, (token, _, source, flags) =>
      (flags?.includes('v') ? `/${escapePunctuation(source)}/${flags}` : token));
    if (mended === text) throw error;
    return mended;
  }

  return { escapeNuls, mendLiterals };
})
