// Redraws when a control moves. With ?check, it also compares some settings with the CPU
// reference and logs one line that starts with RESULT.
import init, { Scene } from "./pkg/wgpix_web.js";

const [canvas, form, status] = ["canvas", "form", "p"].map((tag) => document.querySelector(tag));
const { width, height } = canvas;
const context = canvas.getContext("2d", { willReadFrequently: true });

async function pixels(name) {
  context.drawImage(await createImageBitmap(await (await fetch(`../data/${name}`)).blob()), 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

const draw = (scene) =>
  scene.draw(+form.weight.value, +form.amount.value, form.filter.value, ...form.format.value.split(" "));

async function show(scene) {
  const bytes = await draw(scene);
  context.putImageData(new ImageData(new Uint8ClampedArray(bytes), width), 0, 0);
  return bytes;
}

async function check(scene, reference) {
  const mixes = [[0.3, 7], [0.45, 120], [1, 450], [0.71, -33], [0, 0]];
  for (let filter = 0; filter < form.filter.length; filter++) {
    [form.filter.selectedIndex, form.format.selectedIndex] = [filter, filter % form.format.length];
    [form.weight.value, form.amount.value] = mixes[filter % mixes.length];
    const [got, expected] = [await show(scene), await draw(reference)];
    const index = expected.findIndex((byte, i) => byte !== got[i]);
    if (index >= 0) throw new Error(`${form.filter.value}, ${form.format.value} differs from the reference at byte ${index}`);
  }
  status.textContent += " Every byte equals the CPU reference's.";
  console.log(`RESULT ok on ${scene.backend()}`);
}

try {
  await init();
  const pictures = [await pixels("cat.jpg"), await pixels("coffee.jpg")];
  const scene = await Scene.open(true, ...pictures, width, height);
  status.textContent = `Running on ${scene.backend()}.`;
  // Frames are drawn one after another, each with the controls as they then are.
  let latest = show(scene);
  form.oninput = () => (latest = latest.then(() => show(scene)).catch((error) => (status.textContent = error)));
  await latest;
  if (location.search === "?check") await check(scene, await Scene.open(false, ...pictures, width, height));
} catch (error) {
  status.textContent = error;
  console.log(`RESULT failed: ${error}`);
}
