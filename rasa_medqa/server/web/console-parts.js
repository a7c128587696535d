import { WORDS } from "./console-words.js";

document.documentElement.lang = localStorage.getItem("language") ?? document.documentElement.lang;
export const isChinese = document.documentElement.lang === "zh";
export const word = (key) => WORDS[key][isChinese ? 0 : 1];

// Children are added as nodes or as text, so nothing that a user wrote can become markup.
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat());
  return node;
}

export function shaded(tag, share, title) {
  const node = element(tag, { title });
  node.style.setProperty("--share", `${Math.round(100 * share)}%`);
  return node;
}

export function tell(text, isError = false) {
  Object.assign(document.getElementById("status"), { textContent: text, className: isError ? "error" : "" });
}

export const guarded = (work) => async (event) => {
  event?.preventDefault();
  tell("");
  try {
    await work();
  } catch (error) {
    tell(error.message, true);
  }
};

export const show = (...nodes) => document.getElementById("view").replaceChildren(...nodes.flat());
export const row = (...children) => element("div.row", {}, ...children);
export const card = (...children) => element("section.card", {}, ...children);
export const chip = (text) => element("span.chip", {}, text);
export const button = (text, work) => element("button", { type: "button", onclick: guarded(work) }, text);

export function searchForm(label, action, work, properties = {}) {
  const input = element("input", { placeholder: label, ariaLabel: label, ...properties });
  return element("form.row", { onsubmit: guarded(() => work(input.value)) }, input, element("button.primary", {}, action));
}

export async function call(name, body = {}) {
  const response = await fetch(`console/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: body instanceof FormData ? body : JSON.stringify(body),
  });
  if (response.status === 401) {
    sessionStorage.removeItem("token");
    window.dispatchEvent(new Event("hashchange"));
    throw new Error(word("wrongToken"));
  }
  if (!response.ok) throw new Error((await response.json()).message);
  return name === "export" ? response.blob() : response.json();
}
