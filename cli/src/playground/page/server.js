// Asks the server, and shows how it is doing.

import { COLUMNS } from './nodes.js';
import { Notice } from './notices.js';

/** A quicker answer is shown before the user starts to wait. */
const PATIENCE_MS = 250;
const STOPPED = 'the server has stopped';

async function ask(path, options) {
  const stop = () => Promise.reject(new Error(STOPPED));
  const response = await fetch(path, options).catch(stop);
  const bytes = new Uint8Array(await response.arrayBuffer().catch(stop));
  if (!response.ok) throw new Error(new TextDecoder().decode(bytes));
  return bytes;
}

const fromJson = bytes => JSON.parse(new TextDecoder().decode(bytes));

export const get = async path => fromJson(await ask(path));

/** The answer is a line of JSON, and then the tables of nodes and highlights. */
export async function parse(question) {
  const bytes = await ask('parse', { method: 'POST', body: JSON.stringify(question) });
  const lineEnd = bytes.indexOf(10) + 1;
  const analysis = fromJson(bytes.subarray(0, lineEnd));
  const words = new Uint32Array(bytes.buffer, lineEnd);
  const nodesEnd = analysis.nodeCount * COLUMNS;
  return { ...analysis, nodes: words.subarray(0, nodesEnd), highlights: words.subarray(nodesEnd) };
}

export class Status {
  #view;
  #notice;
  #state = { outcome: '', hasFailed: false, isSlow: false, isBuilding: false, hasStopped: false };

  constructor(view, header) {
    this.#view = view;
    this.#notice = new Notice(header);
  }

  set(changes) {
    const { outcome, hasFailed, isSlow, isBuilding, hasStopped } = Object.assign(this.#state, changes);
    const work = !hasStopped && (isBuilding ? 'building the grammar…' : isSlow && 'parsing…');
    const text = hasStopped ? STOPPED : work || outcome;
    if (this.#view.textContent !== text) this.#view.textContent = text;
    this.#view.className = work ? 'busy' : hasStopped || hasFailed ? 'failed' : '';
    if (hasStopped) this.#notice.show(`You can go on typing. The page carries on once the playground runs on port ${location.port || 80} again.`);
    else this.#notice.hide();
  }

  /** Runs `work()`, and says so if it takes a while. */
  async during(work) {
    const timer = setTimeout(() => this.set({ isSlow: true }), PATIENCE_MS);
    document.body.ariaBusy = true;
    await work().finally(() => {
      clearTimeout(timer);
      this.set({ isSlow: false });
      document.body.ariaBusy = false;
    });
  }
}
