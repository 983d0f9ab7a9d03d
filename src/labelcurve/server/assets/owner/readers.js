// Who reads, their links, and how well they agree.
import { button, byId, element, spaced, table, write } from "../dom.js";
import { act, ask, counted, duration, number, onSubmit } from "./work.js";

async function invite(wanted) {
  const { name, secret } = await act("invite", { name: wanted });
  write("invitation-for", `The link for ${name}. It opens patient text, so give it to nobody else.`);
  write("copy", "Copy");
  byId("link").value = `${location.origin}/#${secret}`;
  byId("invitation").hidden = false;
  byId("invited").value = "";
  byId("link").select();
}

async function revoke(name) {
  if (!(await ask(`Revoke the link of ${name}?`, "It stops working at once. Their answers are kept.", { yes: "Revoke" }))) return;
  await act("revoke", { name });
  byId("invitation").hidden = true;
}

function readerCells({ name, role, reports, seconds, held }, me) {
  const quiet = (text, onclick) => button(text, onclick, { className: "quiet", ariaLabel: `${text}: ${name}` });
  const actions = element("div", { className: "buttons" });
  if (role === "reader") actions.append(quiet("Show link", () => invite(name)));
  if (role && name !== me) actions.append(quiet("Revoke", () => revoke(name)));
  if (held) actions.append(quiet(`Release ${counted(held, "reserved report")}`, () => act("release", { name })));
  return [name, role ?? "no link", number(reports), duration(seconds), actions];
}

function agreementCells({ label, n, kappa, low, high, open }) {
  const interval = low === null || high === null ? "" : ` (${low.toFixed(2)} to ${high.toFixed(2)})`;
  return [spaced(label), n, kappa === null ? "not defined" : kappa.toFixed(2) + interval, open];
}

export function showReaders({ reader, readers, agreement, blind }) {
  table("readers", ["Name", "Role", "Reports", "Time", "Action"], readers, (row) => readerCells(row, reader), "");
  const header = ["Finding", "Read twice", "Kappa (95% range)", "Open disagreements"];
  const compared = (agreement ?? []).filter(({ n, open }) => n || open);
  const none = "No report has been read twice. To measure agreement, start a second read on the overview.";
  const hidden = "It would give answers away, so it is hidden until the batch that you are reading blind ends.";
  table("agreement", header, compared, agreementCells, blind ? hidden : none);
}

onSubmit("invite", () => invite(byId("invited").value));
byId("copy").onclick = async () => {
  await navigator.clipboard.writeText(byId("link").value);
  write("copy", "Copied");
};
