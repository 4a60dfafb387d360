// Definitions by PostCSS, Babel, luaparse and markdown-it, in the form that ../oracles.py describes.
const fs = require("fs");
const [, , modules, language] = process.argv;
const load = require("module").createRequire(`${modules}/`);

function* nodesOf(node, parent) {
  if (node.type) yield [node, parent];
  for (const [key, child] of Object.entries(node)) {
    if (child && typeof child === "object" && key !== "loc") yield* nodesOf(child, node.type ? node : parent);
  }
}

function css(text, emit) {
  load("postcss-scss").parse(text).walk((node) => {
    const { start, end } = node.source;
    const plain = (words) => words.replace(/\s+/g, " ").trim().slice(0, 200);
    if (node.type === "rule" && !/keyframes$/.test(node.parent.name)) {
      emit(plain(node.selectors[0]), start.line, end.line, start.line, false);
    } else if (node.type === "decl" && node.prop.startsWith("$") && node.parent.type === "root") {
      emit(node.prop, start.line, end.line, start.line, false);
    } else if (node.nodes && /^(mixin|function|.*keyframes)$/.test(node.name)) {
      emit(node.params.match(/[\w-]+/)[0], start.line, end.line, start.line, true);
    } else if (node.nodes && /^(media|supports|container|layer|font-face|page)$/.test(node.name)) {
      emit(plain(`@${node.name} ${node.params}`), start.line, end.line, start.line, false);
    }
  });
}

function flow(text, emit) {
  const options = { sourceType: "module", plugins: [["flow", { all: true }], "jsx"], attachComment: false };
  const { program } = load("@babel/parser").parse(text, options);
  const isCode = (value) =>
    /^(Function|ArrowFunction|Class)Expression$/.test(value?.type) ||
    /^(forwardRef|memo|lazy|useCallback)$/.test((value?.callee?.property ?? value?.callee)?.name) ||
    (value?.type === "TypeCastExpression" && isCode(value.expression));
  const top = new Set(program.body.flatMap((each) => (each.declaration ?? each).declarations ?? []));
  for (const [node, parent] of nodesOf(program)) {
    const value = node.init ?? node.value ?? node.right;
    const own = node.left?.property?.name === "exports" ? value.id : undefined;
    const target = node.id ?? node.key ?? own ?? node.left?.property ?? node.left;
    const name = target?.name ?? target?.id?.name ?? target?.value;
    const add = (isMarked) => emit(name, node.loc.start.line, node.loc.end.line, target.loc.start.line, isMarked);
    if (typeof name !== "string") continue;
    if (/^(Function|Class|Interface|Enum)Declaration$|Method$|^(TypeAlias|OpaqueType)$/.test(node.type)) add(true);
    else if (/^(VariableDeclarator|AssignmentExpression|\w+Property)$/.test(node.type) && isCode(value)) add(true);
    else if (node.id && isCode(node) && !/Declarator|Assignment|Property/.test(parent.type)) add(true);
    else if (node.type === "ObjectTypeProperty" && node.method) add(false);
    else if (top.has(node) && (parent.kind === "const" || value?.type === "ObjectExpression")) {
      if (!/^require\(/.test(text.slice(value?.start))) add(false);
    }
  }
}

function lua(text, emit) {
  const chunk = load("luaparse").parse(text, { locations: true, luaVersion: "5.3", comments: false });
  let functionEnd = 0;
  for (const [node] of nodesOf(chunk)) {
    const add = (target, isMarked) => {
      const name = (target.identifier ?? target).name ?? target.raw?.slice(1, -1);
      if (name) emit(name, node.loc.start.line, node.loc.end.line, target.loc.start.line, isMarked);
    };
    const isFunction = (value) => value?.type === "FunctionDeclaration";
    if (isFunction(node)) functionEnd = Math.max(functionEnd, node.loc.end.line);
    if (isFunction(node) && node.identifier) add(node.identifier, true);
    if (node.key && isFunction(node.value)) add(node.key, true);
    if (!Array.isArray(node.init)) continue;
    node.variables.forEach((target, at) => {
      const value = node.init[at];
      const isConstant = /^[^a-z]*[A-Z][^a-z]*$/.test((target.identifier ?? target).name ?? "");
      if (isFunction(value)) add(target, true);
      else if (node.loc.start.line > functionEnd && (value?.type === "TableConstructorExpression" || (value && isConstant))) {
        add(target, false);
      }
    });
  }
}

function markdown(text, emit) {
  const body = text.replace(/^---\n.*?\n---\n/s, (frontMatter) => frontMatter.replace(/./g, ""));
  const tokens = load("markdown-it")({ html: true }).parse(body, {});
  const headings = tokens.flatMap((token, at) => (token.type === "heading_open" ? [[token, tokens[at + 1]]] : []));
  headings.forEach(([{ tag, map }, { content }], at) => {
    const next = headings.slice(at + 1).find(([other]) => other.tag <= tag);
    const name = content.replace(/\s+/g, " ").slice(0, 200);
    emit(name, map[0] + 1, next ? next[0].map[0] : text.split("\n").length, map[0] + 1, false);
  });
}

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const text = fs.readFileSync(path, "utf8");
  const emit = (name, start, end, line, isMarked) => console.log([path, name, start, end, line, +isMarked].join("\t"));
  try {
    ({ CSS: css, Flow: flow, Lua: lua, Markdown: markdown })[language](text, emit);
  } catch (error) {
    if (!/SyntaxError/.test(error.name)) throw error;
    emit("", 1, text.split("\n").length, 1, false);
  }
}
