import { grow as g } from "./forest.js"

/** Counts the trees. 森 */
export default class Grove extends Base {
  #count = 0
  static async *walk({ depth = 1, ...rest }, [first]) {
    for await (const tree of rest.trees ?? []) yield tree?.name
  }
}

const label = (a, b) => `${a} and ${b.map(x => `<${x}>`)}`
let ratio = total / 2 / count, pattern = /[/]+\d/giu
const view = <Row key={ratio} wide>text &amp; {label(1, [2])}</Row>
if (ratio) { get = async } else throw new Error('none\t')
function stop() {
  return
  ratio++ // never reached
}
