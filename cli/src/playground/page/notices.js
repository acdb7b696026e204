// A line that tells the user something, and may offer a way to act on it.

import { element } from './list.js';

export class Notice {
  #view = element('div', 'notice');
  #canBeClosed;

  /** It appears below `neighbour`. */
  constructor(neighbour, { canBeClosed = false } = {}) {
    this.#canBeClosed = canBeClosed;
    this.#view.role = 'alert';
    this.hide();
    neighbour.after(this.#view);
  }

  /** `actions` has a function for the label of each button. */
  show(message, actions = {}) {
    // A screen reader would say it again.
    if (!this.#canBeClosed && !this.#view.hidden && this.#view.textContent === message) return;
    const all = this.#canBeClosed ? { ...actions, Close: () => this.hide() } : actions;
    const buttons = Object.entries(all).map(([label, onclick]) => Object.assign(element('button', '', label), { onclick }));
    this.#view.replaceChildren(element('span', '', message), ...buttons);
    this.#view.hidden = false;
  }

  hide() {
    this.#view.hidden = true;
  }
}
