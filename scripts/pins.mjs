// Turns `inforce hosts --json` into a line for each program that has a pin, for scripts/lib.sh.
import { readFileSync } from "node:fs"

for (const { program, package: name, version, borrower } of JSON.parse(readFileSync(0, "utf8")).pins) {
  console.log(program, name, version, borrower ? "borrower" : "host")
}
