// Prints what go/types binds each name to, in the module of the working directory.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var (
	fset    = token.NewFileSet()
	outside = importer.ForCompiler(fset, "source", nil).(types.ImporterFrom)
	module  string
	parsed  = map[string]*ast.File{}
	checked = map[string]*types.Package{}
	ids     = map[token.Pos]string{}
)

type ownFirst struct{}

func (ownFirst) Import(path string) (*types.Package, error) {
	if path != module && !strings.HasPrefix(path, module+"/") {
		return outside.ImportFrom(path, ".", 0)
	}
	if checked[path] == nil {
		dir := filepath.Join(".", strings.TrimPrefix(path, module))
		found, _ := build.ImportDir(dir, 0)
		checked[path] = check(path, dir, found.GoFiles, nil)
	}
	return checked[path], nil
}

func check(path, dir string, names []string, info *types.Info) *types.Package {
	var files []*ast.File
	for _, name := range names {
		name = filepath.Join(dir, name)
		if parsed[name] == nil {
			parsed[name], _ = parser.ParseFile(fset, name, nil, 0)
			fmt.Printf("file\t%s\n", name)
			declare(name, parsed[name])
		}
		files = append(files, parsed[name])
	}
	config := types.Config{Importer: ownFirst{}, Error: func(error) {}}
	result, _ := config.Check(path, fset, files, info)
	return result
}

func declare(path string, file *ast.File) {
	add := func(owner string, name *ast.Ident) {
		ids[name.Pos()] = path + "#" + owner + name.Name
		fmt.Printf("def\t%s\n", ids[name.Pos()])
	}
	for _, declaration := range file.Decls {
		switch each := declaration.(type) {
		case *ast.FuncDecl:
			owner := ""
			if each.Recv != nil {
				written := strings.TrimPrefix(types.ExprString(each.Recv.List[0].Type), "*")
				owner = strings.Split(written, "[")[0] + "."
			}
			add(owner, each.Name)
		case *ast.GenDecl:
			for _, spec := range each.Specs {
				if named, ok := spec.(*ast.TypeSpec); ok {
					if face, ok := named.Type.(*ast.InterfaceType); ok {
						for _, method := range face.Methods.List {
							for _, name := range method.Names {
								add(named.Name.Name+".", name)
							}
						}
					}
				}
			}
		}
	}
}

func references(path, dir string, names []string) {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	check(path, dir, names, info)
	for _, name := range names {
		ast.Inspect(parsed[filepath.Join(dir, name)], func(node ast.Node) bool {
			if word, ok := node.(*ast.Ident); ok {
				target := "?"
				if object := info.Uses[word]; object != nil {
					target = ids[object.Pos()]
				} else if _, declares := info.Defs[word]; declares {
					return true
				}
				at := fset.Position(word.Pos())
				fmt.Printf("ref\t%s\t%d\t%s\t%s\n", at.Filename, at.Line, word.Name, target)
			}
			return true
		})
	}
}

func implementations() {
	var all []types.Type
	for _, each := range checked {
		for _, name := range each.Scope().Names() {
			if named, ok := each.Scope().Lookup(name).(*types.TypeName); ok {
				all = append(all, named.Type())
			}
		}
	}
	for _, base := range all {
		face, ok := base.Underlying().(*types.Interface)
		for _, other := range all {
			if ok && !types.IsInterface(other) && types.Implements(types.NewPointer(other), face) {
				for method := range face.Methods() {
					own, _, _ := types.LookupFieldOrMethod(other, true, method.Pkg(), method.Name())
					if own != nil && own.Pos() != method.Pos() {
						fmt.Printf("overrides\t%s\t%s\n", ids[own.Pos()], ids[method.Pos()])
					}
				}
			}
		}
	}
}

func main() {
	build.Default.CgoEnabled = false
	text, _ := os.ReadFile("go.mod")
	_, after, _ := strings.Cut(string(text), "module ")
	module = strings.Fields(after)[0]
	filepath.WalkDir(".", func(dir string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			if found, err := build.ImportDir(dir, 0); err == nil {
				path := filepath.Join(module, dir)
				ownFirst{}.Import(path)
				references(path, dir, append(found.GoFiles, found.TestGoFiles...))
				references(path+"_test", dir, found.XTestGoFiles)
			}
		}
		return nil
	})
	implementations()
}
