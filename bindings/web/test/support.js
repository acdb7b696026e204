import * as ours from "../dist/treewright.js";
import { importStock, publishedWasm } from "./grammars.js";

export { ours };
export const stock = await importStock();
await Promise.all([ours.Parser.init(), stock.Parser.init()]);

/** A parser with a published grammar. */
export async function parserFor(name, api = ours) {
  return new api.Parser().setLanguage(await api.Language.load(publishedWasm(name)));
}
