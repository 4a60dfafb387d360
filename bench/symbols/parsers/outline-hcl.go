// Definitions by HashiCorp's parser, in the form that ../oracles.py describes.
package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func emit(name string, at hcl.Range, mark int) {
	fmt.Printf("%s\t%s\t%d\t%d\t%d\t%d\n", at.Filename, name, at.Start.Line, at.End.Line, at.Start.Line, mark)
}

func visit(body *hclsyntax.Body, isTop bool) {
	for _, block := range body.Blocks {
		if count := len(block.Labels); count > 0 {
			emit(block.Labels[count-1], block.Range(), map[bool]int{true: 1}[isTop])
		} else if isTop {
			emit(block.Type, block.Range(), 0)
		}
		if block.Type == "locals" {
			for name, attribute := range block.Body.Attributes {
				emit(name, attribute.Range(), 0)
			}
		}
		visit(block.Body, false)
	}
}

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		text, _ := os.ReadFile(paths.Text())
		file, _ := hclsyntax.ParseConfig(text, paths.Text(), hcl.InitialPos)
		visit(file.Body.(*hclsyntax.Body), true)
	}
}
