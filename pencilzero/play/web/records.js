// Open a game from a file or from pasted text, and save one.

import { ask } from "./api.js";
import { byId, el } from "./dom.js";
import { writeLink } from "./link.js";
import { recordOf } from "./match.js";

export function listenToRecords(table) {
  let source;
  async function open(given, number = 0) {
    const { game, options } = table.state.match;
    const which = Object.assign(byId("which"), { hidden: !number });
    source = given;
    const match = await ask("open", { game, options, number, ...given }).catch((error) => {
      which.hidden &&= !error.message.includes("number=");
      throw error;
    });
    if (location.hash === writeLink(match)) throw new Error("That game is on the board already.");
    if (!table.isClosed) location.hash = writeLink(match);
  }
  async function openFile({ target }) {
    const bytes = new Uint8Array(await target.files[0].arrayBuffer());
    target.value = "";
    await open({ file: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
  }
  async function save({ match }) {
    const { name, text } = await ask("save", recordOf(match));
    el("a", { download: name, href: URL.createObjectURL(new Blob([text])) }).click();
  }
  byId("open-file").onclick = () => byId("file").click();
  byId("file").onchange = (event) => table.report(openFile(event));
  byId("open-text").onclick = () => table.report(open({ text: byId("record-text").value }));
  byId("open-number").onclick = () => table.report(open(source, byId("number").valueAsNumber || 0));
  byId("save").onclick = () => table.consult(save);
}
