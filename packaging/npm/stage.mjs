// Lays out the two npm packages for scripts/package, all but the program itself, and prints their version.
//
//   node stage.mjs CARGO_METADATA TRIPLE FOLDER
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"

/** @typedef {{ os: string, cpu: string, libc?: string }} Platform */

const [metadata, triple, folder] = process.argv.slice(2)
const [crate] = JSON.parse(readFileSync(metadata, "utf8")).packages
/** @type {Record<string, Platform>} */
const platforms = JSON.parse(readFileSync(new URL("platforms.json", import.meta.url), "utf8"))

/**
 * The launcher forms the same name.
 * @param {Platform} platform
 */
function nameOf(platform) {
  return `${crate.name}-${platform.os}-${platform.cpu}`
}

/**
 * @param {string} part
 * @param {object} manifest
 * @param {Record<string, string>} files From each file's name in the package to its source.
 */
function stage(part, manifest, files) {
  mkdirSync(join(folder, part, "bin"), { recursive: true })
  const shared = { version: crate.version, license: crate.license, repository: crate.repository ?? undefined }
  writeFileSync(join(folder, part, "package.json"), `${JSON.stringify({ ...manifest, ...shared }, null, 2)}\n`)
  const licences = { "LICENSE-APACHE": "../../LICENSE-APACHE", "LICENSE-MIT": "../../LICENSE-MIT" }
  for (const [name, source] of Object.entries({ ...files, ...licences })) {
    copyFileSync(new URL(source, import.meta.url), join(folder, part, name))
  }
}

if (!Object.hasOwn(platforms, triple)) {
  console.error(`error: there is no package for ${triple}; the platforms are ${Object.keys(platforms).join(", ")}`)
  process.exit(2)
}
const platform = platforms[triple]

const launcher = {
  name: crate.name,
  description: crate.description,
  keywords: crate.keywords,
  type: "commonjs",
  bin: { inforce: "bin/inforce.js" },
  engines: { node: ">=18" },
  // A client installs only the one whose `os`, `cpu` and `libc` fit.
  optionalDependencies: Object.fromEntries(Object.values(platforms).map((each) => [nameOf(each), crate.version])),
}
stage("launcher", launcher, { "bin/inforce.js": "inforce.js", "README.md": "../../README.md" })
chmodSync(join(folder, "launcher/bin/inforce.js"), 0o755)

const program = {
  name: nameOf(platform),
  description: `The program of ${crate.name} for ${triple}. Install ${crate.name}, which brings it`,
  os: [platform.os],
  cpu: [platform.cpu],
  libc: platform.libc && [platform.libc],
  // Yarn would keep it in a zip file, where it cannot run.
  preferUnplugged: true,
}
stage("program", program, {})

console.log(crate.version)
