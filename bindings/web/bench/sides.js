// What is timed, written once for both packages: node sides.js SIDE FIGURE LANGUAGE

import { importStock, ourWasm, publishedWasm, querySource, samples } from "../test/grammars.js";

/** A package with one language and its samples. The side "ours" has our `.wasm`, and the others the published one. */
export async function open(side, name) {
  const api = await (side === "stock" ? importStock() : import("../dist/treewright.js"));
  await api.Parser.init();
  const language = await api.Language.load(side === "ours" ? ourWasm(name) : publishedWasm(name));
  return { api, name, language, parser: new api.Parser().setLanguage(language), texts: samples(name) };
}

function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function eachTree({ parser, texts }, work) {
  let total = 0;
  for (const text of texts) {
    const tree = parser.parse(text);
    total += timed(() => work(tree));
    tree.delete();
  }
  return total;
}

function countComments(node) {
  let count = node.type === "comment" ? 1 : 0;
  for (const child of node.children) count += countComments(child);
  return count;
}

const highlights = ({ api, language, name }) => new api.Query(language, querySource(name));

export const FIGURES = {
  parse: ({ parser, texts }) => timed(() => texts.forEach((text) => parser.parse(text).delete())),

  walk: (side) => eachTree(side, (tree) => countComments(tree.rootNode)),

  captures(side) {
    const query = highlights(side);
    return eachTree(side, (tree) => query.captures(tree.rootNode));
  },

  /** Types five spaces at each of 100 line starts of the largest sample, with a reparse for each key. */
  keystroke({ api, parser, texts }) {
    let text = texts.reduce((a, b) => (b.length > a.length ? b : a));
    let tree = parser.parse(text);
    let total = 0;
    for (let place = 0; place < 100; place++) {
      const start = text.lastIndexOf("\n", (text.length * place) / 100) + 1;
      const row = text.slice(0, start).split("\n").length - 1;
      for (let column = 0; column < 5; column++) {
        const [index, position] = [start + column, { row, column }];
        // Joining gives a flat string, as an editor's would be.
        text = [text.slice(0, index), text.slice(index)].join(" ");
        const ends = { oldEndIndex: index, oldEndPosition: position, newEndIndex: index + 1 };
        const edit = new api.Edit({
          startIndex: index,
          startPosition: position,
          ...ends,
          newEndPosition: { row, column: column + 1 },
        });
        total += timed(() => {
          const old = tree;
          old.edit(edit);
          tree = parser.parse(text, old);
          old.getChangedRanges(tree);
          old.delete();
        });
      }
    }
    return total;
  },

  matches(side) {
    const query = highlights(side);
    return eachTree(side, (tree) => query.matches(tree.rootNode));
  },

  cursor: (side) =>
    eachTree(side, (tree) => {
      const cursor = tree.walk();
      for (let count = 0; ; count += cursor.nodeType === "comment" ? 1 : 0) {
        if (cursor.gotoFirstChild()) continue;
        while (!cursor.gotoNextSibling()) {
          if (!cursor.gotoParent()) return (cursor.delete(), count);
        }
      }
    }),

  compile: (side) => timed(() => highlights(side)),
};

if (process.argv[1] === import.meta.filename) {
  const [side, figure, name] = process.argv.slice(2);
  const opened = await open(side, name);
  const [first, ...later] = [0, 1, 2, 3].map(() => FIGURES[figure](opened));
  console.log(JSON.stringify([first, Math.min(...later)]));
}
