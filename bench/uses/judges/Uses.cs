// Prints what Roslyn binds each name to, in the files named on standard input.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Preview);
var trees = Console.In.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries)
    .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path)).ToList();
var implied = CSharpSyntaxTree.ParseText(
    "global using System; global using System.Collections.Generic; global using System.IO;"
    + "global using System.Linq; global using System.Threading; global using System.Threading.Tasks;",
    options);
var libraries = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(Path.PathSeparator)
    .Select(path => MetadataReference.CreateFromFile(path));
var compilation = CSharpCompilation.Create("all", trees.Append(implied), libraries);
using var output = new StreamWriter(Console.OpenStandardOutput());

foreach (var tree in trees)
{
    output.WriteLine($"file\t{tree.FilePath}");
    var model = compilation.GetSemanticModel(tree);
    // What an #if leaves out is not compiled.
    foreach (var off in tree.GetRoot().DescendantTrivia().Where(each => each.IsKind(SyntaxKind.DisabledTextTrivia)))
        foreach (Match word in Regex.Matches(off.ToString(), @"\w+"))
        {
            var line = tree.GetText().Lines.IndexOf(off.SpanStart + word.Index) + 1;
            output.WriteLine($"ref\t{tree.FilePath}\t{line}\t{word}\t?");
        }
    foreach (var node in tree.GetRoot().DescendantNodes(each => each is not UsingDirectiveSyntax))
    {
        if (node is MethodDeclarationSyntax declaration)
        {
            var method = model.GetDeclaredSymbol(declaration);
            if (Id(method) == "") continue;
            output.WriteLine($"def\t{Id(method)}");
            foreach (var above in Bases(method)) output.WriteLine($"overrides\t{Id(method)}\t{Id(above)}");
        }
        else if (node is SimpleNameSyntax name)
        {
            var symbol = model.GetSymbolInfo(name).Symbol;
            var line = tree.GetLineSpan(name.Span).StartLinePosition.Line + 1;
            var target = symbol is null ? "?" : Id(symbol);
            output.WriteLine($"ref\t{tree.FilePath}\t{line}\t{name.Identifier.ValueText}\t{target}");
        }
    }
}

static string Id(ISymbol symbol)
{
    if (symbol is not IMethodSymbol method) return "";
    method = method.ReducedFrom ?? method;
    var path = method.Locations.FirstOrDefault()?.SourceTree?.FilePath;
    var isNamed = path != null && method.MethodKind == MethodKind.Ordinary;
    return isNamed ? $"{path}#{method.ContainingType.Name}.{method.Name}" : "";
}

static IEnumerable<ISymbol> Bases(IMethodSymbol method)
{
    for (var above = method.OverriddenMethod; above != null; above = above.OverriddenMethod)
        yield return above;
    var type = method.ContainingType;
    foreach (var member in type.AllInterfaces.SelectMany(each => each.GetMembers(method.Name)))
        if (SymbolEqualityComparer.Default.Equals(type.FindImplementationForInterfaceMember(member), method))
            yield return member;
}
