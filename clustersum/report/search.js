const box = document.querySelector("#search");
const cards = [...document.querySelectorAll("article")];

function unmark(card) {
  for (const mark of card.querySelectorAll("mark.match")) mark.replaceWith(mark.textContent);
  card.normalize();
}

function mark(card, pattern) {
  const walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const parts = node.data.split(pattern);
    if (parts.length === 1) continue;
    node.parentElement.closest("details")?.setAttribute("open", "");
    node.replaceWith(...parts.map((part, place) => place % 2
      ? Object.assign(document.createElement("mark"), { className: "match", textContent: part })
      : part));
  }
}

box.addEventListener("input", () => {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  // A single Latin letter would mark half the page.
  const marked = words.filter((word) => !/^[a-z]$/.test(word));
  const escaped = marked.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  for (const card of cards) {
    unmark(card);
    const text = card.textContent.toLowerCase();
    card.hidden = !words.every((word) => text.includes(word));
    if (!card.hidden && marked.length) mark(card, new RegExp(`(${escaped.join("|")})`, "i"));
  }
  document.querySelector("#shown").textContent = cards.filter((card) => !card.hidden).length;
});
