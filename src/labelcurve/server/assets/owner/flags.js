// The reports that readers have flagged for the owner.
import { button, byId, table } from "../dom.js";
import { openReport } from "./report.js";
import { act } from "./work.js";

async function open({ batch, key, reader, note }) {
  const report = await act("flagged", { batch, key });
  await openReport(report, report.findings, note ? `${reader} wrote: ${note}` : `${reader} flagged this report.`);
}

function flagCells(flag) {
  return [flag.id, flag.reader, flag.note, button("Open", () => open(flag), { ariaLabel: `Open report ${flag.id}` })];
}

export function showFlags({ flags }) {
  byId("flagged").hidden = !flags.length;
  table("flags", ["Report", "Reader", "Note", "Action"], flags, flagCells, "");
}
