// Connects the panes to each other and to the server.

import { Nodes } from './nodes.js';
import { Captures, QueryPane, counted, showProblems } from './results.js';
import { SourcePane } from './source.js';
import { TreePane } from './tree.js';

const GRAMMAR_CHECK_MS = 300;
/** Without a file, the page starts with the longest test that is no longer than this. */
const SAMPLE_LENGTH = 1000;
const $ = id => document.getElementById(id);

let nodes = new Nodes();
/** The text that `nodes` is the tree of. While it differs from the source, selections wait. */
let parsedText = null;
let grammarVersion = null;
let isAsking = false;
let mustAskAgain = false;
/** Where this tab keeps its work over a reload. It differs with the grammar and the file. */
let storageKey = null;

const source = new SourcePane($('source'), $('backdrop'), $('gutter').firstChild, update, selectInTree);
const tree = new TreePane($('tree'), $('path'), selectInSource);
const query = new QueryPane($('captures'), $('query-fault'), $('capture-count'), node => {
  tree.select(node);
  selectInSource(node);
});

function selectInTree(start, end) {
  if (parsedText !== source.text) return;
  const node = tree.selectRange(start, end);
  // A node that is merely around the caret would shade half of the text.
  const isTouched = node >= 0 && (start < end || nodes.after[node] === node + 1);
  if (isTouched) source.mark(nodes.start(node), nodes.end(node));
  else source.mark(0, 0);
}

function selectInSource(node) {
  if (parsedText === source.text) source.select(nodes.start(node), nodes.end(node));
}

function setStatus(text, hasFailed = false) {
  $('status').textContent = text;
  $('status').classList.toggle('failed', hasFailed);
}

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    grammarVersion = null;
    throw new Error('the server has stopped');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Parses the text again. One request is out at a time, and the next takes the newest text. */
async function update() {
  mustAskAgain = true;
  if (isAsking) return;
  isAsking = true;
  document.body.ariaBusy = true;
  while (mustAskAgain) {
    mustAskAgain = false;
    const text = source.text;
    const question = { text: text.toWellFormed(), query: $('query').value.toWellFormed(), repair: $('repair').checked };
    try {
      const analysis = await ask('parse', { method: 'POST', body: JSON.stringify(question) });
      show(analysis, text);
      setStatus(`${counted(nodes.count, 'node')} in ${(analysis.microseconds / 1000).toFixed(2)} ms`);
    } catch (error) {
      show({}, text);
      setStatus(error.message, true);
    }
  }
  isAsking = false;
  document.body.ariaBusy = false;
}

function show(analysis, text) {
  const hasNewText = parsedText !== null && parsedText !== text;
  nodes = new Nodes(analysis, text);
  parsedText = text;
  const captures = new Captures(nodes, analysis.query);
  tree.show(nodes, captures);
  query.show(analysis.query, captures);
  showProblems($('problems'), $('problem-count'), analysis, (start, end) => {
    source.select(start, end);
    selectInTree(start, end);
    $('source').focus({ preventScroll: true });
  });
  if (text !== source.text) return;
  source.decorate(analysis, captures);
  if (hasNewText || document.activeElement === $('source')) selectInTree(...source.selection);
}

/** Fills the menu of texts, and at first the source too. */
async function loadTexts(grammar) {
  const { file, tests } = await ask('texts');
  const texts = file ? [file, ...tests] : tests;
  $('texts').length = 1;
  for (const { name } of texts) $('texts').add(new Option(name));
  $('texts').hidden = texts.length === 0;
  $('texts').onchange = () => {
    source.text = texts[$('texts').selectedIndex - 1].text;
    $('texts').selectedIndex = 0;
    update();
  };
  if (storageKey === null && (grammar.name || file)) {
    storageKey = JSON.stringify([grammar.name, file?.name]);
    const kept = JSON.parse(sessionStorage.getItem(storageKey));
    const longer = (best, { text }) => (best.length < text.length && text.length <= SAMPLE_LENGTH ? text : best);
    if (source.text === '') source.text = kept?.text ?? file?.text ?? tests.reduce(longer, '');
    $('query').value ||= kept?.query ?? '';
  }
}

async function followGrammar() {
  try {
    const grammar = document.hidden && grammarVersion !== null ? null : await ask('grammar');
    if (grammar && grammar.version !== grammarVersion) {
      grammarVersion = grammar.version;
      $('grammar').textContent = grammar.name;
      document.title = `${grammar.name ?? 'Playground'} · Treewright`;
      const standIn = grammar.name ? '\n\nThe tree is from the last grammar that worked.' : '';
      $('fault').textContent = grammar.fault && grammar.fault + standIn;
      $('notices').textContent = grammar.notices.join('\n');
      for (const id of ['fault', 'notices']) $(id).hidden = !$(id).textContent;
      await loadTexts(grammar);
      update();
    }
  } catch (error) {
    setStatus(error.message, true);
  }
  setTimeout(followGrammar, GRAMMAR_CHECK_MS);
}

$('query').addEventListener('input', update);
$('repair').addEventListener('change', update);
$('anonymous').addEventListener('change', () => {
  tree.showsAnonymous = $('anonymous').checked;
  selectInTree(...source.selection);
});
$('tree').addEventListener('mouseup', () => source.focusIfPlain());
addEventListener('pagehide', () => {
  if (storageKey !== null) sessionStorage.setItem(storageKey, JSON.stringify({ text: source.text, query: $('query').value }));
});
tree.showsAnonymous = $('anonymous').checked;
followGrammar();
