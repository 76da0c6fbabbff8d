import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { files: ["web/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["web/workbench/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["editors/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
