// Leaves only text that a style sheet can recolour, and defines paintText to do so.
{
  const LARGEST_ICON = 32; // CSS pixels; a larger or an oblong picture may hold text
  const ICON_FONT = /awesome|icon|glyph/i;
  const PICTURES = "img, svg, canvas, video, object, embed, iframe, frame, input[type=image]";

  const addRules = (rules) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    document.adoptedStyleSheets.push(sheet);
    return sheet;
  };
  addRules(`*, ::before, ::after {
    transition: none !important; animation: none !important; scroll-behavior: auto !important;
    text-shadow: none !important; caret-color: transparent !important;
  }`);

  // All styles are read before any is changed, or the page would be laid out again for every element.
  const changes = [];
  for (const element of document.querySelectorAll("*")) {
    const style = getComputedStyle(element);
    const set = (name, value) => changes.push(() => element.style?.setProperty(name, value, "important"));
    const { width, height } = element.getBoundingClientRect();
    if (Math.max(width, height) > LARGEST_ICON || width > 1.3 * height) {
      if (element.matches(PICTURES)) set("opacity", "0");
      else if (style.backgroundImage.includes("url(")) set("background-image", "none");
    }
    // Translucent text would seem to cover only a part of its pixels.
    if (style.opacity > 0 && style.opacity < 1 && !element.matches(PICTURES)) set("opacity", "1");
    // Underlines are not text, but take its colour unless they have their own.
    if (style.textDecorationLine !== "none") set("text-decoration-color", style.textDecorationColor);
    for (const part of ["before", "after"]) {
      if (ICON_FONT.test(getComputedStyle(element, `::${part}`).fontFamily)) {
        changes.push(() => element.setAttribute(`data-icon-${part}`, ""));
      }
    }
  }
  changes.forEach((change) => change());
  addRules(`[data-icon-before]::before, [data-icon-after]::after {
    -webkit-text-fill-color: currentcolor !important;
  }`);

  const paint = addRules("");
  window.paintText = (colour) => paint.replaceSync(`:root { -webkit-text-fill-color: ${colour} !important; }`);
}
