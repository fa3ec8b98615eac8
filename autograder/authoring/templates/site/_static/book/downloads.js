// On a page that is opened from a file, a browser shows a notebook's text in place of saving it.
// There the notebook comes from a script beside it, which calls `Downloads.save`.
const Downloads = (() => {
  function save(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    Controls.element("a", { href, download: name }).click();
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[download][href$='.ipynb']");
    if (!link || location.protocol !== "file:") return;
    event.preventDefault();
    document.head.append(Controls.element("script", { src: `${link.href}.js` }));
  });

  return { save };
})();
