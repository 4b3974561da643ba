// It stands here, beside node_modules. Paths count from the root, where ./run names this file.
import js from "@eslint/js";

const parsesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "adoptNode", "importNode"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-restricted-properties": ["error", ...parsesMarkup.map((property) => ({ property }))],
      "no-var": "error",
      "prefer-const": "error",
      quotes: ["error", "double", { avoidEscape: true }],
      semi: "error",
    },
  },
  {
    files: ["gateway/**"],
    // tsc knows the browser's names, and checks this.
    rules: { "no-undef": "off" },
  },
  {
    files: ["tests/**"],
    languageOptions: { globals: { Buffer: "readonly", console: "readonly", process: "readonly" } },
  },
];
