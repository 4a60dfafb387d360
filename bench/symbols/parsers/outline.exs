# Definitions by Elixir's own parser, in the form that ../oracles.py describes.
defmodule Outline do
  @functions ~w(def defp defdelegate defmacro defmacrop defguard defguardp)a

  def visit(path, {:__block__, _, statements}) do
    Enum.reduce(statements, nil, fn statement, above ->
      visit(path, statement, above)
      if prelude?(statement), do: above || elem(statement, 1)[:line]
    end)
  end

  def visit(path, node), do: visit(path, node, nil)

  defp visit(path, node, above) do
    with {name, marked} when name != :unquote and is_atom(name) <- definition(node) do
      line = elem(node, 1)[:line]
      IO.puts(Enum.join([path, name, above || line, last_line(node), line, marked], "\t"))
    end

    case node do
      {_, _, children} when is_list(children) -> Enum.each(children, &visit(path, &1))
      {_, value} -> visit(path, value)
      list when is_list(list) -> Enum.each(list, &visit(path, &1))
      _ -> nil
    end
  end

  defp prelude?({:@, _, [{word, _, _}]}), do: word in ~w(doc typedoc spec impl deprecated tag)a
  defp prelude?(_), do: false

  defp definition({word, _, [{:__aliases__, _, parts} | _]}) when word in ~w(defmodule defprotocol defimpl)a,
    do: {List.last(parts), if(word == :defimpl, do: 0, else: 1)}

  defp definition({word, _, [head | body]}) when word in @functions,
    do: {name(head), if(body != [] or word in ~w(defguard defguardp)a, do: 1, else: 0)}

  defp definition({:@, _, [{word, _, [head]}]}) when word in ~w(type typep opaque callback)a,
    do: {name(head), if(word == :callback, do: 0, else: 1)}

  defp definition(_), do: nil

  defp name({operator, _, [left | _]}) when operator in [:when, :"::"], do: name(left)
  defp name({name, _, _}), do: name

  defp last_line(node) do
    for {_, meta, _} <- Macro.prewalker(node),
        place <- [meta, meta[:end], meta[:closing], meta[:end_of_expression]],
        place[:line],
        reduce: 0,
        do: (last -> max(last, place[:line]))
  end
end

for line <- IO.stream(), path = String.trim(line) do
  Outline.visit(path, Code.string_to_quoted!(File.read!(path), token_metadata: true, emit_warnings: false))
end
