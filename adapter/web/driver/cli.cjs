// Stands in for the entry of playwright-core, to make the driver start sooner.

// playwright-go asks for the version at each start, and the package's own
// entry loads everything to answer.
if (process.argv[2] === "--version") {
  console.log(`Version ${require("./package.json").version}`);
  process.exit();
}

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const vm = require("node:vm");

// It makes an Error for each message, in case it fails, and nobody reads the stacks.
Error.stackTraceLimit = 0;

// Compiling its two bundles is much of the start, so the result is kept.
// Node.js does that by itself only from version 22 on.
const load = Module._extensions[".js"];
Module._extensions[".js"] = (module, file) => {
  if (!/(core|utils)Bundle\.js$/.test(file)) return load(module, file);
  const cache = `${file}.${process.version}.cache`;
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const script = new vm.Script(Module.wrap(fs.readFileSync(file, "utf8")), { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) process.on("exit", () => keep(cache, script.createCachedData()));
  script.runInThisContext()(module.exports, Module.createRequire(file), module, file, path.dirname(file));
};

function keep(file, data) {
  const draft = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(draft, data);
    fs.renameSync(draft, file);
  } catch {
    fs.rmSync(draft, { force: true }); // a full or read-only disk costs only time
  }
}

require("./upstream-cli.js");
