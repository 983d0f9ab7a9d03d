// Asking the server for something, waiting for a slow job, and asking the owner a question.
import { Refusal, call, pause } from "../api.js";
import { button, byId, element, write } from "../dom.js";

const LOOK = 300; // milliseconds between looks at a job

// The page then draws itself anew.
export async function act(action, body) {
  write("alert", "");
  const reply = await call(action, body);
  dispatchEvent(new Event("changed"));
  return reply;
}

// Starts a job and resolves to its result. `watch` is told what the job is doing.
export async function job(action, body, watch = () => null) {
  const { job: name } = await act(action, body);
  while (name) {
    const { state, result, problem, activity } = await call("job", { name });
    if (state === "running") {
      watch(activity);
      await pause(LOOK);
      continue;
    }
    dispatchEvent(new Event("changed"));
    if (state === "failed") throw new Refusal(problem);
    return result;
  }
}

export function activityBar(activity, otherwise) {
  const { title = otherwise, done, total } = activity ?? {};
  const bar = element("progress", total && done ? { max: total, value: done } : {});
  bar.ariaLabel = title;
  return element("div", { className: "activity" }, bar, `${title}…`);
}

// Runs `work` with its button off, and shows its activity or its refusal in the element `id`.
export async function shownIn(id, pressed, title, work) {
  let last;
  const watch = (activity) => {
    if (last !== (last = JSON.stringify(activity ?? null))) byId(id).replaceChildren(activityBar(activity, title));
  };
  pressed.disabled = true;
  watch();
  try {
    byId(id).replaceChildren(...(await work(watch)));
  } catch (error) {
    byId(id).replaceChildren(element("p", { className: "problem" }, error.message));
  } finally {
    pressed.disabled = false;
  }
}

// Resolves to the key of the chosen answer, or to "" after Cancel or Esc.
export function ask(title, text, answers) {
  const dialog = byId("ask");
  const offered = Object.entries(answers).map(([key, name]) => button(name, () => dialog.close(key)));
  const cancel = button("Cancel", () => dialog.close(""), { className: "quiet" });
  if (offered.length === 1) offered[0].className = "main";
  write("ask-title", title);
  write("ask-text", text);
  byId("ask-buttons").replaceChildren(...offered, cancel);
  dialog.returnValue = "";
  dialog.showModal();
  cancel.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

export function onSubmit(id, handle) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}

export const paragraphs = (texts) => texts.map((text) => element("p", {}, text));
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds) {
  const minutes = Math.ceil(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const goTo = (view) => byId(`tab-${view}`).click();
