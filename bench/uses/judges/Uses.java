import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

/** Prints what javac binds each name to, in the files named on standard input. */
class Uses {
    static final Map<Element, String> ids = new LinkedHashMap<>();
    static final PrintWriter out = new PrintWriter(System.out);
    static JavacTask task;
    static Trees trees;

    public static void main(String[] arguments) throws IOException {
        var names = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", arguments[0]);
        var sources = files.getJavaFileObjectsFromStrings(names);
        task = (JavacTask) compiler.getTask(null, files, problem -> {}, options, null, sources);
        trees = Trees.instance(task);
        var units = task.parse();
        task.analyze();
        for (var unit : units) {
            out.println("file\t" + unit.getSourceFile().getName());
            for (var type : unit.getTypeDecls()) {
                var element = trees.getElement(trees.getPath(unit, type));
                if (element != null) declare(unit.getSourceFile().getName() + "#", element);
            }
        }
        for (var method : ids.keySet()) {
            overrides((ExecutableElement) method, method.getEnclosingElement().asType());
        }
        for (var unit : units) new References().scan(unit, null);
        out.flush();
    }

    static void declare(String prefix, Element element) {
        if (element instanceof TypeElement) {
            for (var member : element.getEnclosedElements()) {
                declare(prefix + element.getSimpleName() + ".", member);
            }
        } else if (element.getKind() == ElementKind.METHOD && trees.getTree(element) != null) {
            ids.put(element, prefix + element.getSimpleName());
            out.println("def\t" + ids.get(element));
        }
    }

    static void overrides(ExecutableElement method, TypeMirror type) {
        var owner = (TypeElement) method.getEnclosingElement();
        for (var base : task.getTypes().directSupertypes(type)) {
            for (var member : task.getTypes().asElement(base).getEnclosedElements()) {
                if (ids.containsKey(member)
                        && task.getElements().overrides(method, (ExecutableElement) member, owner)) {
                    out.println("overrides\t" + ids.get(method) + "\t" + ids.get(member));
                }
            }
            overrides(method, base);
        }
    }

    static class References extends TreePathScanner<Void, Void> {
        public Void visitImport(ImportTree node, Void none) {
            return null;
        }

        public Void visitIdentifier(IdentifierTree node, Void none) {
            print(node, node.getName());
            return null;
        }

        public Void visitMemberSelect(MemberSelectTree node, Void none) {
            print(node, node.getIdentifier());
            return super.visitMemberSelect(node, none);
        }

        public Void visitMemberReference(MemberReferenceTree node, Void none) {
            print(node, node.getName());
            return super.visitMemberReference(node, none);
        }

        void print(Tree node, Name name) {
            var unit = getCurrentPath().getCompilationUnit();
            long end = trees.getSourcePositions().getEndPosition(unit, node);
            if (end < 0) return; // javac made it up
            var element = trees.getElement(getCurrentPath());
            boolean isUnbound = element == null || element.asType().getKind() == TypeKind.ERROR;
            out.printf("ref\t%s\t%d\t%s\t%s\n", unit.getSourceFile().getName(),
                    unit.getLineMap().getLineNumber(end - 1), name,
                    isUnbound ? "?" : ids.getOrDefault(element, ""));
        }
    }
}
