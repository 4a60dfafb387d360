// Definitions by the Scala 2 compiler's parser, in the form that ../oracles.py describes.
import scala.tools.nsc.{Global, Settings}

object Outline extends App {
  val settings = new Settings
  settings.usejavacp.value = true
  settings.Yrangepos.value = true
  val global = new Global(settings)
  import global._
  new Run

  for (path <- scala.io.Source.stdin.getLines()) {
    val source = getSourceFile(path)
    def line(offset: Int) = source.offsetToLine(offset) + 1
    def emit(tree: MemberDef, name: String, mark: Int): Unit = if (tree.pos.isOpaqueRange) {
      val start = (tree :: tree.mods.annotations).filter(_.pos.isRange).map(_.pos.start).min
      println(Seq(path, name, line(start), line(tree.pos.end - 1), line(tree.pos.point), mark).mkString("\t"))
    }
    def visit(tree: Tree, inObject: Boolean): Unit = {
      tree match {
        case d: DefDef if d.name == nme.CONSTRUCTOR =>
          if (source.content.startsWith("this", d.pos.point)) emit(d, "this", 1)
        case d: DefDef => emit(d, d.name.decoded, if (d.rhs.isEmpty) 0 else 1)
        case d: ModuleDef if d.name == nme.PACKAGE =>
          emit(d, source.content.drop(d.pos.point).takeWhile(_.isLetterOrDigit).mkString, 1)
        case d: ImplDef if !d.name.startsWith("$anon") => emit(d, d.name.decoded, 1)
        case d: TypeDef if !d.mods.isParameter && !d.name.startsWith("_$") => emit(d, d.name.decoded, 1)
        case d: ValDef if inObject && !d.mods.isMutable => emit(d, d.name.decoded, 0)
        case _ =>
      }
      val isObject = tree.isInstanceOf[ModuleDef] || (inObject && tree.isInstanceOf[Template])
      tree.children.foreach(visit(_, isObject))
    }
    visit(newUnitParser(new CompilationUnit(source)).parse(), false)
  }
}
