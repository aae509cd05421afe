// Joins reports into one with a cell on each line, or compares two reports, for scripts/arrival.
import { readFileSync } from "node:fs"

/** @typedef {{ host: string, version: string, rule: string, moment: string, installed: boolean, result: string }} Cell */

/** @param {string} file @returns {Cell[]} */
const cells = (file) => JSON.parse(readFileSync(file, "utf8")).cells

/** @param {Cell} cell */
const place = (cell) => {
  const host = `${cell.host} ${parseInt(cell.version)}`
  return `${host}, ${cell.rule}, ${cell.moment}, ${cell.installed ? "with" : "without"} inforce`
}

const [command, ...files] = process.argv.slice(2)
if (command === "join") {
  console.log(`{"cells": [\n${files.flatMap(cells).map((cell) => JSON.stringify(cell)).join(",\n")}\n]}`)
} else {
  const [measured, stored] = files.map(cells)
  const known = new Map(stored.map((cell) => [place(cell), cell.result]))
  // A new major version has no readings, so each of its cells counts as changed.
  for (const cell of measured.filter((cell) => known.get(place(cell)) !== cell.result)) {
    const was = known.get(place(cell)) ?? "never measured"
    console.log(`\n**Changed** in ${cell.version}: ${place(cell)}: was ${was}, is ${cell.result}`)
    process.exitCode = 1
  }
}
