// Connects the panes to each other and to the server.

import { Field } from './field.js';
import { Keeper } from './keeper.js';
import { Nodes } from './nodes.js';
import { Captures, QueryPane, counted, showProblems } from './results.js';
import { Status, get, parse } from './server.js';
import { SourcePane } from './source.js';
import { TreePane } from './tree.js';

const GRAMMAR_CHECK_MS = 300;
/** Sending a longer text takes long enough to notice, so the key that changed it is drawn first. */
const LONG_TEXT = 100_000;
const LONG_TEXT_DELAY_MS = 100;
const $ = id => document.getElementById(id);

let nodes = new Nodes();
/** The text that `nodes` is the tree of. While it differs from the source, selections wait. */
let parsedText = null;
/** The versions of the grammar and the file that the page shows. */
let versions = null;
let isAsking = false;
let mustAskAgain = false;

const status = new Status($('status'), document.querySelector('header'));
const sourceField = new Field($('source'), { hasGaps: true });
const queryField = new Field($('query'));
const source = new SourcePane(sourceField, $('backdrop'), $('gutter').firstChild, $('gaps'));
const tree = new TreePane($('tree'), $('path'), selectInSource);
const query = new QueryPane($('captures'), $('query-fault'), $('capture-count'), node => {
  tree.select(node);
  selectInSource(node);
});
const sourceKeeper = new Keeper(sourceField, 'text', $('source-pane').querySelector('.bar'));
const queryKeeper = new Keeper(queryField, 'query', $('query-pane').querySelector('.bar'));

function selectInTree(start, end) {
  if (parsedText !== sourceField.text) return;
  const node = tree.selectRange(start, end);
  // A node that is merely around the caret would shade half of the text.
  const isTouched = node >= 0 && (start < end || nodes.after[node] === node + 1);
  if (isTouched) source.mark(nodes.start(node), nodes.end(node));
  else source.mark(0, 0);
}

function selectInSource(node) {
  if (parsedText === sourceField.text) source.select(nodes.start(node), nodes.end(node));
}

/** Parses the text again. One request is out at a time, and the next takes the newest text. */
function update() {
  mustAskAgain = true;
  if (isAsking) return;
  isAsking = true;
  status.during(async () => {
    while (mustAskAgain) {
      if (sourceField.text.length > LONG_TEXT) await new Promise(resolve => setTimeout(resolve, LONG_TEXT_DELAY_MS));
      mustAskAgain = false;
      await analyse(sourceField.text);
    }
    isAsking = false;
  });
}

async function analyse(text) {
  try {
    const analysis = await parse({ text: text.toWellFormed(), query: queryField.text.toWellFormed(), repair: $('repair').checked });
    show(analysis, text);
    status.set({ outcome: `${counted(nodes.count, 'node')} in ${(analysis.microseconds / 1000).toFixed(2)} ms`, hasFailed: false });
  } catch (error) {
    show({}, text);
    status.set({ outcome: error.message, hasFailed: true });
  }
}

function show(analysis, text) {
  const hasNewText = parsedText !== null && parsedText !== text;
  nodes = new Nodes(analysis, text);
  parsedText = text;
  const captures = new Captures(nodes, analysis.query);
  tree.show(nodes, captures);
  query.show(analysis.query, captures);
  showProblems($('problems'), $('problem-count'), analysis, (start, end) => {
    if (text !== sourceField.text) return;
    source.select(start, end);
    selectInTree(start, end);
    $('source').focus({ preventScroll: true });
  });
  if (text !== sourceField.text) return;
  source.decorate(analysis, captures);
  if (hasNewText || document.activeElement === $('source')) selectInTree(...sourceField.selection);
}

function showGrammar({ name, fault, notices }) {
  $('grammar').textContent = name;
  document.title = `${name ?? 'Playground'} · Treewright`;
  const standIn = name ? '\n\nThe tree is from the last grammar that worked.' : '';
  const [title, ...rest] = `${fault?.trimEnd()}${standIn}`.split('\n');
  $('fault').hidden = !fault;
  $('fault-title').textContent = fault && title;
  $('fault-rest').textContent = fault && rest.join('\n');
  $('notices').textContent = notices.join('\n');
  $('notices').hidden = notices.length === 0;
}

/** Gives null if the server does not answer. */
function getOrNoteStop(path) {
  return get(path).catch(() => {
    versions = null;
    status.set({ hasStopped: true });
    return null;
  });
}

async function followServer() {
  if (document.hidden && versions !== null) return;
  const grammar = await getOrNoteStop('grammar');
  if (!grammar) return;
  status.set({ isBuilding: grammar.isBuilding, hasStopped: false });
  const newVersions = String([grammar.version, grammar.fileVersion]);
  if (newVersions === versions) return;
  versions = newVersions;
  showGrammar(grammar);
  const texts = await getOrNoteStop('texts');
  if (!texts) return;
  sourceKeeper.follow(texts);
  queryKeeper.follow({ project: texts.project });
  update();
}

const poll = () => followServer().finally(() => setTimeout(poll, GRAMMAR_CHECK_MS));

sourceField.addEventListener('edit', update);
sourceField.addEventListener('select', () => selectInTree(...sourceField.selection));
queryField.addEventListener('edit', update);
$('repair').addEventListener('change', update);
$('anonymous').addEventListener('change', () => {
  tree.showsAnonymous = $('anonymous').checked;
  selectInTree(...sourceField.selection);
});
// Left to itself, a browser would show a dropped file in place of the page.
addEventListener('dragover', event => event.dataTransfer.types.includes('Files') && event.preventDefault());
addEventListener('drop', event => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  ($('query-pane').contains(event.target) ? queryKeeper : sourceKeeper).open(file);
});
tree.showsAnonymous = $('anonymous').checked;
poll();
