// For scripts/arrival: prints a report with one cell on each line, or compares two reports.
import { readFileSync } from "node:fs"

/** @typedef {{ host: string, version: string, rule: string, moment: string, installed: boolean, result: string }} Cell */

/** @param {string} file @returns {Cell[]} */
const cells = (file) => JSON.parse(readFileSync(file, "utf8")).cells

/** @param {Cell} cell */
const place = (cell) => `${cell.host}, ${cell.rule}, ${cell.moment}, ${cell.installed ? "with" : "without"} inforce`

const [command, measured, stored] = process.argv.slice(2)
if (command === "compact") {
  console.log(`{"cells": [\n${cells(measured).map((cell) => JSON.stringify(cell)).join(",\n")}\n]}`)
} else {
  const known = new Map(cells(stored).map((cell) => [place(cell), cell.result]))
  for (const cell of cells(measured).filter((cell) => known.get(place(cell)) !== cell.result)) {
    console.log(`\n**Changed** in ${cell.version}: ${place(cell)}: was ${known.get(place(cell))}, is ${cell.result}`)
    process.exitCode = 1
  }
}
