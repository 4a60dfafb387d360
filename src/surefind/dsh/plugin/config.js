// The row's config is checked here, since a mistake must show at load even with no Python.

import { readFileSync } from "node:fs";

const beside = (name) => new URL(name, import.meta.url);

export const readJson = (name) => JSON.parse(readFileSync(beside(name), "utf8"));

const KINDS = {
  "true or false": (value) => typeof value === "boolean",
  "an integer": Number.isSafeInteger,
  // No timer can be set for longer.
  "a positive integer": (value) => Number.isInteger(value) && value > 0 && value < 2 ** 31,
  "a list of strings": (value) =>
    Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === "string"),
};

export function checkConfig(config, kinds = readJson("config.json"), where = "config") {
  if (typeof config !== "object" || config === null || Array.isArray(config)) {
    throw new Error(`surefind: ${where} must be a mapping`);
  }
  for (const [key, value] of Object.entries(config)) {
    if (!Object.hasOwn(kinds, key)) {
      const known = Object.keys(kinds).join(", ");
      throw new Error(`surefind: unknown key "${key}" in ${where}; the keys are ${known}`);
    }
    if (typeof kinds[key] === "object") checkConfig(value, kinds[key], key);
    else if (!KINDS[kinds[key]](value)) throw new Error(`surefind: ${key} must be ${kinds[key]}`);
  }
}
