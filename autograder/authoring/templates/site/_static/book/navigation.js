// Mends to the theme's menus and to Sphinx's search.
(() => {
  // On a phone, a menu would stay open over the section that was chosen in it.
  document.addEventListener("click", ({ target }) => {
    target.closest("dialog a[href]")?.closest("dialog").close();
  });

  if (typeof Search === "undefined") return;
  // An excerpt is cut from the page as it is stored, and a page opened from a file cannot fetch it.
  DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY &&= location.protocol !== "file:";

  // A formula stays in an excerpt only if it reads as it is, like a lone letter.
  function withoutTex(formula) {
    const inner = formula.textContent.trim().slice(2, -2);
    formula.textContent = /[\\^_{]/.test(inner) ? "…" : inner;
  }

  const { htmlToText, performSearch } = Search;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(".math").forEach(withoutTex);
    page.querySelectorAll(".onlyprint, .book-note, .book-download, summary").forEach((it) => it.remove());
    // An entry of the index is an empty mark, at the start of the section that is meant.
    const section = anchor && page.getElementById(anchor.slice(1))?.closest("section");
    return htmlToText(page.documentElement.outerHTML, section ? `#${section.id}` : "");
  };
  Search.performSearch = (query) => performSearch(query.replaceAll("’", "'")); // as phones type it
  const split = splitQuery;
  splitQuery = (query) => split(query.replace(/'s\b/g, "")); // or every "s" would be highlighted
})();
