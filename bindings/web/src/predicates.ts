/** Reads a pattern's predicates, with the meaning that they have in web-tree-sitter. */

export type QueryProperties = Record<string, string | null>;

export type PredicateStep = { type: "capture"; name: string } | { type: "string"; value: string };

/** A predicate or a directive that is left to the caller. */
export interface QueryPredicate {
  operator: string;
  operands: PredicateStep[];
}

/** @internal The captures of one match. */
export interface Captured {
  readonly count: number;
  indexAt(at: number): number;
  textAt(at: number): string;
}

type Test = (captured: Captured) => boolean;

/** @internal */
export class Predicates {
  readonly tests: Test[] = [];
  readonly others: QueryPredicate[] = [];
  readonly properties: Partial<Record<"set!" | "is?" | "is-not?", QueryProperties>> = {};

  constructor(private readonly captureNames: string[]) {}

  /** `index` is where the pattern starts, for an error to name. */
  add(steps: PredicateStep[], index: number): void {
    try {
      this.read(steps);
    } catch (error) {
      (error as Error).message += ` (in the pattern at offset ${index})`;
      throw error;
    }
  }

  private read([first, ...operands]: PredicateStep[]): void {
    if (first.type !== "string") throw new Error("Predicates must begin with a literal value");
    const operator = first.value;
    if (operator === "set!" || operator === "is?" || operator === "is-not?") {
      checkCount(operator, operands, 1, 2);
      const [key, value = null] = strings(operator, operands);
      // Unlike an assignment, this takes `__proto__` for a key like any other.
      this.properties[operator] = { ...this.properties[operator], [key]: value };
    } else if (/^((any-)?(not-)?(eq|match)|(not-)?any-of)\?$/.test(operator)) {
      this.tests.push(this.testFor(operator, operands));
    } else {
      this.others.push({ operator, operands });
    }
  }

  private testFor(operator: string, operands: PredicateStep[]): Test {
    const isList = operator.endsWith("of?");
    checkCount(operator, operands, isList ? 1 : 2, isList ? Infinity : 2);
    const [subject, ...rest] = operands;
    if (subject.type !== "capture") {
      throw new Error(`First argument of \`#${operator}\` predicate must be a capture. Got "${subject.value}".`);
    }
    const capture = this.captureNames.indexOf(subject.name);
    const wanted = !operator.includes("not-");
    if (isList) {
      const words = new Set(strings(operator, rest));
      const areAllListed = quantified(capture, false, false, (text) => words.has(text));
      return (captured) => areAllListed(captured) === wanted;
    }
    const [other] = rest;
    const isAny = operator.startsWith("any-");
    if (operator.endsWith("match?")) {
      if (other.type === "capture") {
        throw new Error(`Second argument of \`#${operator}\` predicate must be a string. Got @${other.name}.`);
      }
      const regex = new RegExp(other.value);
      return quantified(capture, isAny, !wanted, (text) => regex.test(text) === wanted);
    }
    if (other.type === "string") return quantified(capture, isAny, !isAny, (text) => (text === other.value) === wanted);
    const partners = this.captureNames.indexOf(other.name);
    return quantified(capture, isAny, !isAny, (text, captured) =>
      quantified(partners, true, false, (partner) => (text === partner) === wanted)(captured),
    );
  }
}

/** Whether any of a capture's nodes passes a test, or else whether all do. If it has none, the answer is `ifNone`. */
function quantified(
  capture: number,
  isAny: boolean,
  ifNone: boolean,
  test: (text: string, captured: Captured) => boolean,
): Test {
  return (captured) => {
    let answer = ifNone;
    for (let at = 0; at < captured.count; at++) {
      if (captured.indexAt(at) !== capture) continue;
      answer = test(captured.textAt(at), captured);
      if (answer === isAny) break;
    }
    return answer;
  };
}

function checkCount(operator: string, { length }: PredicateStep[], least: number, most: number): void {
  if (length >= least && length <= most) return;
  const expected = most === least ? `${least}` : most === Infinity ? `at least ${least}` : `${least} or ${most}`;
  throw new Error(`Wrong number of arguments to \`#${operator}\` predicate. Expected ${expected}, got ${length}.`);
}

function strings(operator: string, operands: PredicateStep[]): string[] {
  return operands.map((operand) => {
    if (operand.type === "string") return operand.value;
    throw new Error(`Arguments to \`#${operator}\` predicate must be strings.`);
  });
}
