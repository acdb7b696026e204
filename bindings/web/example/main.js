import { lintGutter } from "@codemirror/lint";
import { EditorView, basicSetup } from "codemirror";
import highlights from "tree-sitter-javascript/queries/highlights.scm?raw";
import grammar from "tree-sitter-javascript/tree-sitter-javascript.wasm?url";
import { Language, Parser } from "treewright/extras";

import { syntax } from "./syntax.js";

const doc = `// Edit this. It has two slips.
const planets = [
  { name: "Earth 🌍", moons: 1 },
  { name: "Mars" moons: 2 },
];

function describe(planet) {
  return \`\${planet.name} has \${planet.moons}\`;
}

console.log(planets.map(describe).join("\\n");
`;

await Parser.init();
const extensions = [basicSetup, lintGutter(), syntax(await Language.load(grammar), { highlights })];
new EditorView({ doc, extensions, parent: document.querySelector("#editor") });
