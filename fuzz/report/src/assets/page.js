// A click on a value, slot, function or block lights it wherever it stands in the same section.
document.addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-name]");
  if (!clicked) return;
  const wasLit = clicked.classList.contains("lit");
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  if (wasLit) return;
  const section = clicked.closest("details") ?? document;
  for (const element of section.querySelectorAll("[data-name]")) {
    if (element.dataset.name === clicked.dataset.name) element.classList.add("lit");
  }
});

// A click in the call graph opens that function's passes.
document.querySelector("#calls")?.addEventListener("click", (event) => {
  const name = event.target.closest("[data-name]")?.dataset.name;
  const functions = [...document.querySelectorAll("[data-function]")];
  const section = functions.find((element) => element.dataset.function === name);
  if (!section) return;
  section.open = true;
  section.scrollIntoView();
});
