// Definitions by the TypeScript compiler, in the form that ../oracles.py describes.
const fs = require("fs");
const ts = require(process.argv[2]);

const WRAPPER = /(^|\.)(forwardRef|memo|lazy|observer|useCallback|defineComponent|debounce|throttle|memoize|once|promisify)$/;

function isCode(value) {
  while (value && (ts.isParenthesizedExpression(value) || ts.isAsExpression(value) || isAssignment(value))) {
    value = value.right ?? value.expression;
  }
  if (!value) return false;
  if (ts.isCallExpression(value)) return WRAPPER.test(value.expression.getText());
  return ts.isFunctionExpression(value) || ts.isArrowFunction(value) || ts.isClassExpression(value);
}

function isAssignment(node) {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
}

// An export whose value is a call that takes a function first or last.
function isWrappedExport(node) {
  const wraps = (call) =>
    ts.isCallExpression(call) &&
    !/\.(map|filter|reduce|find|then|from)$/.test(call.expression.getText()) &&
    [call.arguments[0], call.arguments.at(-1)].some((each) => each && (ts.isFunctionLike(each) || wraps(each)));
  if (isAssignment(node)) return /^(module\.)?exports\b/.test(node.left.getText()) && wraps(node.right);
  const isExported = ts.isVariableDeclaration(node) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export;
  return isExported && node.initializer && wraps(node.initializer);
}

function binds(node) {
  if (isWrappedExport(node)) return true;
  if (isAssignment(node)) return isCode(node.right);
  const holders = [ts.isVariableDeclaration, ts.isPropertyAssignment, ts.isPropertyDeclaration];
  return holders.some((is) => is(node)) && isCode(node.initializer);
}

// The node that names a definition, and whether it has code or is a type.
function definition(node) {
  if (binds(node)) {
    const own = node.left?.getText() === "module.exports" && node.right.name;
    return [own || (node.name ?? node.left.name ?? node.left), true];
  }
  if (ts.isFunctionExpression(node) || ts.isClassExpression(node)) {
    return node.name && !binds(node.parent) && [node.name, true];
  }
  if (ts.isConstructorDeclaration(node)) {
    return [node.getChildren().find((c) => c.getText() === "constructor"), !!node.body];
  }
  const unnamed = () => node.modifiers?.find((m) => m.getText() === "default");
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isAccessor(node)) {
    return [node.name ?? unnamed(), !!node.body];
  }
  const types = [ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isEnumDeclaration, ts.isTypeAliasDeclaration, ts.isModuleDeclaration];
  if (types.some((is) => is(node))) return [node.name ?? unnamed(), true];
  if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name)) {
    const block = node.parent.parent.parent;
    const value = node.initializer;
    const isKept = node.parent.flags & ts.NodeFlags.Const || (value && ts.isObjectLiteralExpression(value));
    const isGlobal = ts.isVariableStatement(node.parent.parent) && (ts.isSourceFile(block) || ts.isModuleBlock(block));
    return isGlobal && isKept && !/^(\w+\()?require\(/.test(value?.getText()) && [node.name, false];
  }
}

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const text = fs.readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const line = (at) => file.getLineAndCharacterOfPosition(at).line + 1;
  (function visit(node) {
    const [name, isMarked] = definition(node) || [];
    if (name) {
      const spelling = name.getText().replace(/^['"]|['"]$/g, "").replace(/\s+/g, " ");
      const lines = [node.getStart(), node.getEnd(), name.getStart()].map(line);
      console.log([path, spelling, ...lines, +isMarked].join("\t"));
    }
    ts.forEachChild(node, visit);
  })(file);
}
