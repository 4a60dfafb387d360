// Prints what TypeScript's checker binds each name to, in the files named on standard input.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const given = fs.readFileSync(0, "utf8").trim().split("\n");
const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
// Files that the project leaves out can declare its modules again, which hides their exports.
const names = given.filter((name) => !fileNames.length || fileNames.includes(path.resolve(name)));
const program = ts.createProgram(names.map((name) => path.resolve(name)), {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  baseUrl: options.baseUrl,
  paths: options.paths,
  pathsBasePath: options.pathsBasePath,
  typeRoots: [path.join(process.env.NODE_PATH, "@types")],
});
const checker = program.getTypeChecker();
const files = names.map((name) => [name, program.getSourceFile(path.resolve(name))]);
const ids = new Map();
const rows = [];

const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));

function declare(file, node, owner = "") {
  const isMethod = ts.isMethodDeclaration(node) || ts.isMethodSignature(node);
  if (isMethod || ts.isFunctionDeclaration(node) || isFunction(node.initializer)) {
    if (node.name && ts.isMemberName(node.name)) {
      ids.set(node, `${file}#${owner}${node.name.text}`);
      rows.push(`def\t${ids.get(node)}`);
    }
  } else if (ts.isVariableStatement(node)) {
    node.declarationList.declarations.forEach((each) => declare(file, each));
  } else if ((ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) && node.name) {
    node.members.forEach((each) => declare(file, each, `${node.name.text}.`));
  }
}

function idsOf(symbol) {
  return new Set((symbol?.declarations ?? []).map((each) => ids.get(each)).filter(Boolean));
}

function overrides(member, holder, seen = new Set()) {
  for (const written of (holder.heritageClauses ?? []).flatMap((clause) => clause.types)) {
    const base = checker.getTypeAtLocation(written);
    for (const id of idsOf(base.getProperty(member.name.text))) {
      rows.push(`overrides\t${ids.get(member)}\t${id}`);
    }
    for (const above of base.symbol?.declarations ?? []) {
      if (!seen.has(above)) overrides(member, above, seen.add(above));
    }
  }
}

function symbolOf(word) {
  const { parent } = word;
  if (ts.isShorthandPropertyAssignment(parent)) {
    return checker.getShorthandAssignmentValueSymbol(parent);
  }
  if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === word) {
    if (ts.isObjectBindingPattern(parent.parent)) {
      return checker.getTypeAtLocation(parent.parent).getProperty(word.text);
    }
  }
  const isMember = ts.isPropertyAccessExpression(parent);
  return parent.name === word && !isMember ? null : checker.getSymbolAtLocation(word);
}

function visit(name, file, node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
  if (ts.isExportAssignment(node) && ts.isIdentifier(node.expression)) return;
  if (!ts.isMemberName(node)) return void ts.forEachChild(node, (each) => visit(name, file, each));
  let symbol = symbolOf(node);
  if (symbol === null) return; // it declares the name
  if (symbol?.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const found = [...idsOf(symbol)];
  for (const target of found.length ? found : [symbol?.declarations?.length ? "" : "?"]) {
    rows.push(`ref\t${name}\t${line}\t${node.text}\t${target}`);
  }
}

for (const [name, file] of files) {
  rows.push(`file\t${name}`);
  file.statements.forEach((each) => declare(name, each));
}
for (const node of ids.keys()) overrides(node, node.parent);
for (const [name, file] of files) visit(name, file, file);
console.log(rows.join("\n"));
