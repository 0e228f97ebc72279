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
