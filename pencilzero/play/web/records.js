// Open a game from a file or from pasted text, and save one.

import { ask } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { writeLink } from "./link.js";

export function offerRecords(table) {
  const tell = (message) => {
    fill(byId("record-notice"), message).scrollIntoView({ block: "nearest" });
    byId("which").hidden &&= !message.includes("number=");
  };
  let source;
  const open = async (given) => {
    source = given;
    const number = byId("which").hidden ? 0 : byId("number").valueAsNumber || 0;
    try {
      const { game, options } = table.position();
      const link = writeLink(await ask("open", { game, options, number, ...given }));
      if (location.hash === link) tell("That game is on the board already.");
      location.hash = link;
    } catch (error) {
      tell(error.message);
    }
  };
  const openAnother = (given) => {
    byId("which").hidden = true;
    open(given);
  };
  byId("open-file").onclick = () => byId("file").click();
  byId("file").onchange = async ({ target }) => {
    const bytes = new Uint8Array(await target.files[0].arrayBuffer());
    target.value = "";
    openAnother({ file: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
  };
  byId("open-text").onclick = () => openAnother({ text: byId("record-text").value });
  byId("open-number").onclick = () => open(source);
  byId("save").onclick = () =>
    ask("save", table.position(Infinity)).then(
      ({ name, text }) =>
        el("a", { download: name, href: URL.createObjectURL(new Blob([text])) }).click(),
      (error) => tell(error.message),
    );
}
