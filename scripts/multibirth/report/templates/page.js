(() => {
  const all = (selector) => document.querySelectorAll(selector);
  addEventListener("beforeprint", () => all("main details").forEach((fold) => (fold.open = true)));

  function reveal(hash) {
    const target = hash && document.getElementById(decodeURIComponent(hash.slice(1)));
    if (!target) return;
    const fold = target.matches("section") ? target.querySelector(":scope > .fold") : target.closest("details");
    for (let each = fold; each; each = each.parentElement.closest("details")) each.open = true;
    target.scrollIntoView();
  }
  all("a[href^='#']").forEach((link) => link.addEventListener("click", () => reveal(link.hash)));
  reveal(location.hash);

  // A phone shows no scroll bar, so whatever is cut off must say so.
  const watcher = new ResizeObserver(() =>
    all(".scroll").forEach((box) => (box.previousElementSibling.hidden = box.scrollWidth <= box.clientWidth + 1)),
  );
  all(".scroll, .scroll > *").forEach((each) => watcher.observe(each));

  all(".enlarge").forEach((button) => {
    button.hidden = false;
    button.addEventListener("click", () => button.setAttribute("aria-pressed", button.parentElement.classList.toggle("large")));
  });
})();
