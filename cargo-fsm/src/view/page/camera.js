// Pans and zooms the picture within its stage.

const MARGIN = 20;
const DRAG = 4;
const PAN = 60;
// At less than this, the names can't be read.
const READABLE = 0.75;
export const ZOOM = 1.4;

/** @typedef {{ x: number, y: number, scale: number }} Placement */

export class Camera {
  /** @type {Placement} */
  placement = { x: 0, y: 0, scale: 1 };

  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} picture
   */
  constructor(stage, picture) {
    this.stage = stage;
    this.picture = picture;
    stage.addEventListener("pointerdown", (down) => this.drag(down));
    stage.addEventListener("keydown", (event) => this.press(event));
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = stage.getBoundingClientRect();
      const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
      this.zoom(Math.exp(-pixels / 400), event.clientX - left, event.clientY - top);
    }, { passive: false });
  }

  /** @param {PointerEvent} down */
  drag(down) {
    const [{ x, y }, over] = [this.placement, new AbortController()];
    window.addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      // Capturing the pointer keeps the drag from ending as a click.
      if (Math.hypot(dx, dy) > DRAG) this.stage.setPointerCapture(down.pointerId);
      if (this.stage.hasPointerCapture(down.pointerId)) this.place({ ...this.placement, x: x + dx, y: y + dy });
    }, { signal: over.signal });
    for (const name of ["pointerup", "pointercancel"]) window.addEventListener(name, () => over.abort(), { signal: over.signal });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const work = {
      ArrowLeft: () => this.pan(PAN, 0),
      ArrowRight: () => this.pan(-PAN, 0),
      ArrowUp: () => this.pan(0, PAN),
      ArrowDown: () => this.pan(0, -PAN),
      "+": () => this.zoom(ZOOM),
      "=": () => this.zoom(ZOOM),
      "-": () => this.zoom(1 / ZOOM),
      0: () => this.fit(),
    }[event.key];
    if (!work || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    work();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const { x, y, scale } = this.placement;
    this.place({ x: x + dx, y: y + dy, scale });
  }

  /** @param {number} factor */
  zoom(factor, fixedX = this.stage.clientWidth / 2, fixedY = this.stage.clientHeight / 2) {
    const { x, y, scale } = this.placement;
    const ratio = Math.min(6, Math.max(0.01, scale * factor)) / scale;
    this.place({ x: fixedX - (fixedX - x) * ratio, y: fixedY - (fixedY - y) * ratio, scale: scale * ratio });
  }

  /** Shows all of the picture, or its top if that would take less than this scale. */
  fit(least = 0.01) {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const { offsetWidth: wide, offsetHeight: tall } = this.picture;
    const scale = Math.max(least, Math.min(1.5, (width - 2 * MARGIN) / wide, (height - 2 * MARGIN) / tall));
    this.place({ x: (width - wide * scale) / 2, y: Math.max(MARGIN, (height - tall * scale) / 2), scale });
  }

  open() {
    this.fit(READABLE);
  }

  /**
   * Brings the first of these into the middle, unless one is in full sight.
   * @param {Element[]} elements
   */
  reveal(elements) {
    const stage = this.stage.getBoundingClientRect();
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const fitsAcross = (/** @type {DOMRect} */ box) => box.left >= stage.left && box.right <= stage.right;
    const fitsDown = (/** @type {DOMRect} */ box) => box.top >= stage.top && box.bottom <= stage.bottom;
    const [first] = boxes;
    if (!first || boxes.some((box) => fitsAcross(box) && fitsDown(box))) return;
    this.pan(
      fitsAcross(first) ? 0 : (stage.left + stage.right - first.left - first.right) / 2,
      fitsDown(first) ? 0 : (stage.top + stage.bottom - first.top - first.bottom) / 2,
    );
  }

  /** @param {Placement} placement */
  place(placement) {
    this.placement = placement;
    this.picture.style.transform = `translate(${placement.x}px, ${placement.y}px) scale(${placement.scale})`;
  }
}
