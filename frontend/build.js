// Copies and bundles the third-party browser files, each with its licence.
// The results are committed, so users never need Node.
import fs from "node:fs";
import path from "node:path";

import { build } from "esbuild";

const VENDOR = "../assets/vendor";
const TEST_VENDOR = "../tests/vendor";

function read(name, file) {
  return fs.readFileSync(path.join("node_modules", name, file), "utf8");
}

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function writeLicences(folder, names) {
  const sections = names.map((name) => {
    const { version } = JSON.parse(read(name, "package.json"));
    return `${name} ${version}\n\n${read(name, "LICENSE").trim()}\n`;
  });
  write(path.join(folder, "LICENSE"), sections.join("\n---\n\n"));
}

function copyBootstrap() {
  const styles = read("bootstrap", "dist/css/bootstrap.min.css");
  const withoutMap = styles.replace(/\/\*# sourceMappingURL=.*\*\//, "");
  write(`${VENDOR}/bootstrap/bootstrap.min.css`, withoutMap);
  writeLicences(`${VENDOR}/bootstrap`, ["bootstrap"]);
}

/** Copy the fonts that a stylesheet names, from one folder to another. */
function copyFonts(styles, from, to) {
  for (const [, font] of styles.matchAll(/url\(([^)]+\.woff2)\)/g)) {
    write(path.join(to, font), fs.readFileSync(path.join("node_modules", from, font)));
  }
}

function copyKatex() {
  const olderFormats = /,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g;
  const styles = read("katex", "dist/katex.min.css").replace(olderFormats, "");
  write(`${VENDOR}/katex/katex.min.css`, styles);
  write(`${VENDOR}/katex/katex.min.js`, read("katex", "dist/katex.min.js"));
  copyFonts(styles, "katex/dist", `${VENDOR}/katex`);
  writeLicences(`${VENDOR}/katex`, ["katex"]);
}

function copyInter() {
  const name = "@fontsource-variable/inter";
  const styles = read(name, "wght.css");
  write(`${VENDOR}/inter/inter.css`, styles);
  copyFonts(styles, name, `${VENDOR}/inter`);
  writeLicences(`${VENDOR}/inter`, [name]);
}

function copyAxe() {
  for (const file of ["axe.min.js", "LICENSE-3RD-PARTY.txt"]) {
    write(`${TEST_VENDOR}/axe-core/${file}`, read("axe-core", file));
  }
  writeLicences(`${TEST_VENDOR}/axe-core`, ["axe-core"]);
}

async function bundleCodeMirror() {
  const { metafile } = await build({
    entryPoints: ["codemirror.js"],
    outfile: `${VENDOR}/codemirror/codemirror.min.js`,
    globalName: "CodeMirror",
    bundle: true,
    minify: true,
    metafile: true,
    target: "es2020",
  });
  const packageName = /node_modules\/((?:@[^/]+\/)?[^/]+)/;
  const names = Object.keys(metafile.inputs).map((file) => file.match(packageName)?.[1]);
  writeLicences(`${VENDOR}/codemirror`, [...new Set(names.filter(Boolean))].sort());
}

for (const folder of [VENDOR, TEST_VENDOR]) {
  fs.rmSync(folder, { recursive: true, force: true });
}
copyBootstrap();
copyKatex();
copyInter();
copyAxe();
await bundleCodeMirror();
