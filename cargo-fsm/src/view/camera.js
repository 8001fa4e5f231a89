// Pans and zooms the picture within its stage.

const MARGIN = 20;
const DRAG = 4;

export class Camera {
  constructor(stage, picture) {
    Object.assign(this, { stage, picture, x: 0, y: 0, scale: 1 });
    stage.addEventListener("pointerdown", (down) => this.drag(down));
    stage.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = stage.getBoundingClientRect();
      const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
      this.zoom(Math.exp(-pixels / 400), event.clientX - left, event.clientY - top);
    }, { passive: false });
  }

  drag(down) {
    const [x, y, over] = [this.x, this.y, new AbortController()];
    const listen = (name, act) => window.addEventListener(name, act, { signal: over.signal });
    listen("pointermove", (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      // Capturing the pointer keeps the drag from ending as a click.
      if (Math.hypot(dx, dy) > DRAG) this.stage.setPointerCapture(down.pointerId);
      if (this.stage.hasPointerCapture(down.pointerId)) this.place(x + dx, y + dy, this.scale);
    });
    for (const name of ["pointerup", "pointercancel"]) listen(name, () => over.abort());
  }

  zoom(factor, x = this.stage.clientWidth / 2, y = this.stage.clientHeight / 2) {
    const scale = Math.min(6, Math.max(0.01, this.scale * factor));
    const ratio = scale / this.scale;
    this.place(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const { offsetWidth: own, offsetHeight: tall } = this.picture;
    const scale = Math.min(1.5, (width - 2 * MARGIN) / own, (height - 2 * MARGIN) / tall);
    this.place((width - own * scale) / 2, (height - tall * scale) / 2, scale);
  }

  // Brings the first of these into the middle, unless one is in sight.
  reveal(elements) {
    const stage = this.stage.getBoundingClientRect();
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const isSeen = (box) => box.right > stage.left && box.left < stage.right && box.bottom > stage.top && box.top < stage.bottom;
    if (!boxes.length || boxes.some(isSeen)) return;
    const dx = (stage.left + stage.right - boxes[0].left - boxes[0].right) / 2;
    const dy = (stage.top + stage.bottom - boxes[0].top - boxes[0].bottom) / 2;
    this.place(this.x + dx, this.y + dy, this.scale);
  }

  place(x, y, scale) {
    Object.assign(this, { x, y, scale });
    this.picture.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }
}
