// The parts of CodeMirror that assets/scripts/editor.js uses.
export {
  acceptCompletion,
  autocompletion,
  completionStatus,
} from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
export { globalCompletion, localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
export { bracketMatching, indentUnit, syntaxHighlighting, syntaxTree } from "@codemirror/language";
export { Annotation, Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
