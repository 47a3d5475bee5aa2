// Shows a page, trims it to fit, and reports where its parts and lines of text are.
(() => {
  const INLINE = new Set(["B", "I", "U", "SUP", "SPAN"]);
  const ATOMS = "input, math, .turned";
  const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
  const SMALLEST_FONT_PX = 9;
  const range = document.createRange();
  const canvas = document.createElement("canvas").getContext("2d");
  const ascentShares = new Map();
  const graphemes = new Intl.Segmenter();
  const rectOf = (element) => element.getBoundingClientRect();

  // A table that is too wide gets smaller type, and goes if that is not enough.
  function fitWidth(table) {
    const room = () => rectOf(table.parentElement).width + 1;
    for (let tries = 0; tries < 3 && rectOf(table).width > room(); tries++) {
      const px = (0.98 * parseFloat(getComputedStyle(table).fontSize) * room()) / rectOf(table).width;
      table.style.fontSize = `${Math.max(px, SMALLEST_FONT_PX)}px`;
    }
    if (rectOf(table).width > room()) table.closest(".exhibit").remove();
  }

  // As a page break does, between two rows.
  function breakTables(block, limit) {
    const tables = block.querySelectorAll("table");
    for (const note of block.querySelectorAll(".below")) note.remove();
    for (const table of tables) {
      while (table.rows.length && rectOf(table).bottom > limit) {
        const spilt = [...table.rows].filter((row) => rectOf(row).bottom > limit);
        for (const row of spilt.length ? spilt : [table.rows[table.rows.length - 1]]) row.remove();
      }
      if (table.rows.length < Number(table.dataset.leastRows)) return false;
    }
    return tables.length > 0 && rectOf(block).bottom <= limit + 1;
  }

  // A block that does not fit makes way for those after it. A broken table ends the column.
  function fitHeight(flow) {
    const limit = rectOf(flow).bottom;
    let isFull = false;
    for (const block of [...flow.children]) {
      if (isFull) block.remove();
      else if (rectOf(block).bottom > limit + 1) {
        isFull = breakTables(block, limit);
        if (!isFull) block.remove();
      }
    }
  }

  function fontOf(element) {
    const style = getComputedStyle(element);
    const font = `${style.fontStyle} ${style.fontWeight} 200px ${style.fontFamily}`;
    if (!ascentShares.has(font)) {
      canvas.font = font;
      const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = canvas.measureText("x");
      ascentShares.set(font, ascent / (ascent + descent));
    }
    return { px: parseFloat(style.fontSize), ascentShare: ascentShares.get(font) };
  }

  function rectsOf(node, start, end) {
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((rect) => rect.width > 0);
  }

  const onOneLine = (rects) => rects.every((rect) => Math.abs(rect.top - rects[0].top) < 3);

  // The offsets at which each line of a text node starts and ends.
  function* wrappedLines(node) {
    const text = node.data;
    for (let start = 0; start < text.length; ) {
      let end = text.length;
      if (!onOneLine(rectsOf(node, start, end))) {
        let fits = start + 1;
        while (end - fits > 1) {
          const middle = (fits + end) >> 1;
          if (onOneLine(rectsOf(node, start, middle))) fits = middle;
          else end = middle;
        }
        const cluster = graphemes.segment(text).containing(fits);
        end = cluster.index > start ? cluster.index : start + cluster.segment.length;
      }
      yield [start, end];
      start = end;
    }
  }

  // Runs of text on one baseline. A blank one has no place.
  function* runsOf(node, ascentEms) {
    const { px, ascentShare } = fontOf(node.parentElement);
    const isRaised = node.parentElement.tagName === "SUP";
    for (const [start, end] of wrappedLines(node)) {
      const raw = node.data.slice(start, end);
      const text = isRaised ? raw.replace(/\d/g, (digit) => RAISED[digit]) : raw;
      const inked = raw.trim() ? rectsOf(node, end - raw.trimStart().length, start + raw.trimEnd().length) : [];
      if (!inked.length) {
        yield { text };
        continue;
      }
      const top = inked[0].top + inked[0].height * ascentShare - ascentEms * px;
      const [left, right] = [Math.min(...inked.map((r) => r.left)), Math.max(...inked.map((r) => r.right))];
      yield { text, px, box: [left, top, right, top + px] };
    }
  }

  function atomRun(element) {
    const { left, top, right, bottom } = rectOf(element);
    const text = element.tagName === "INPUT" ? "☐☑"[Number(element.checked)] : null;
    return { text, px: fontOf(element.parentElement).px, box: [left, top, right, bottom] };
  }

  function extend(line, run) {
    line.text = line.text === null || run.text === null ? null : line.text + run.text;
    if (!run.box) return;
    line.px = Math.max(line.px, run.px);
    line.box = line.box.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, run.box[side]));
  }

  function readParts(ascentEms) {
    const parts = new Map();
    for (const element of document.querySelectorAll("[data-part]")) {
      const { left, top, right, bottom } = rectOf(element);
      parts.set(element, { name: element.dataset.part, box: [left, top, right, bottom], lines: [] });
    }
    let line, lineBlock;
    const add = (element, run) => {
      let block = element;
      while (INLINE.has(block.tagName)) block = block.parentElement;
      const isLevel = () => Math.min(line.box[3], run.box[3]) - Math.max(line.box[1], run.box[1]) > 0.3 * run.px;
      if (block === lineBlock && (!run.box || isLevel())) return extend(line, run);
      if (!run.box) return;
      [line, lineBlock] = [run, block];
      parts.get(block.closest("[data-part]")).lines.push(line);
    };
    const visit = (element) => {
      for (const node of element.childNodes) {
        if (node.nodeType === Node.TEXT_NODE) for (const run of runsOf(node, ascentEms)) add(element, run);
        else if (node.matches(ATOMS)) add(element, atomRun(node));
        else if (!node.matches(".vertical")) visit(node); // its lines have no baseline to measure
      }
    };
    visit(document.body);
    return [...parts.values()];
  }

  window.typeset = (html, ascentEms) => {
    document.body.innerHTML = html;
    document.querySelectorAll(".exhibit table").forEach(fitWidth);
    document.querySelectorAll(".flow").forEach(fitHeight);
    const height = Math.ceil(rectOf(document.body.firstElementChild).height);
    return JSON.stringify({ height, parts: readParts(ascentEms) });
  };
})();
