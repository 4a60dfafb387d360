#!/bin/sh
# Usage: bench/symbols/fetch.sh DIRECTORY
# Fills DIRECTORY/code with real code and DIRECTORY/tools with the parsers that judge it.
# Needs Debian 12 with googletest, and git, npm, pip, mvn, cargo, micromamba, Go and a JDK (JAVA_HOME).
set -eu
parsers=$(cd "$(dirname "$0")/parsers" && pwd)
mkdir -p "$1/code" "$1/tools" "$1/downloads"
cd "$1/downloads"

unpack() { mkdir -p "$2" && tar -xf "$1" -C "$2" --strip-components=1; }
from_npm() { unpack "$(npm pack --silent "$1")" "$2"; }

from_npm typescript@5.6.3 ../tools/typescript
for package in rxjs@7.8.1 @tanstack/query-core@5.59.0 @trpc/server@10.45.2 mobx@6.13.5; do
    from_npm "$package" "${package##*/}"
    cp -RT "${package##*/}/src" "../code/${package##*/}"
done
from_npm eslint@8.57.1 ../code/eslint
from_npm npm@11.0.0 ../code/npm
from_npm expo-modules-core@1.12.26 expo
cp -RT expo/ios ../code/expo-ios
for package in bootstrap@5.3.3 docsify@4.13.1 react-native@0.72.17; do
    from_npm "$package" "../code/${package%@*}"
done
git clone --quiet --depth 1 --branch v21.19.0 https://github.com/terraform-aws-modules/terraform-aws-eks ../code/terraform-aws-eks
git clone --quiet --depth 1 --branch v1.19.2 https://github.com/elixir-plug/plug ../code/plug

apt-get download libruby3.1 php-twig php-symfony-console php-symfony-http-kernel
for package in *.deb; do dpkg-deb --extract "$package" ../code/debian; done
mkdir -p more
(cd more && apt-get download lua-penlight luarocks lua-busted postgresql-15)
for package in more/*.deb; do dpkg-deb --extract "$package" ../code/debian-more; done
mvn --quiet dependency:copy -Dartifact=org.scala-lang:scala-library:2.13.14:jar:sources -DoutputDirectory=.
unzip -qo scala-library-2.13.14-sources.jar -d ../code/scala
pip download --quiet --no-deps --no-binary pythonnet pythonnet==3.0.3
unpack pythonnet-3.0.3.tar.gz ../code/pythonnet
mvn --quiet dependency:copy -Dartifact=com.squareup.okhttp3:okhttp:4.12.0:jar:sources -DoutputDirectory=.
unzip -qo okhttp-4.12.0-sources.jar -d ../code/okhttp
unzip -qo "$JAVA_HOME/lib/src.zip" 'java.base/*' -d ../code/jdk
cp -RT /usr/src/googletest ../code/googletest
mkdir -p ../code/go ../code/python
(cd "$(go env GOROOT)/src" && tar -c --exclude=testdata --exclude=cmd .) | tar -x -C ../code/go
(cd "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" &&
    tar -c --exclude=site-packages --exclude=__pycache__ --exclude='*.so' --exclude='*.a' .) |
    tar -x -C ../code/python
cargo vendor --quiet --locked --manifest-path "$parsers/../../../Cargo.toml" ../code/crates >/dev/null

cd ../tools
micromamba create --quiet --yes --prefix "$PWD/conda" --channel conda-forge universal-ctags dotnet-sdk
micromamba create --quiet --yes --prefix "$PWD/ruby" --channel conda-forge 'ruby>=3.4'
micromamba create --quiet --yes --prefix "$PWD/elixir" --channel conda-forge elixir
micromamba create --quiet --yes --prefix "$PWD/dart" --channel conda-forge dart-sdk
cp -RT "$(dirname "$(find dart -path '*/lib/core' -type d)")" ../code/dart
npm install --silent --prefix js postcss@8 postcss-scss@4 luaparse@0.3.1 markdown-it@14 @babel/parser@7
pip install --quiet --target python pglast
for part in library compiler reflect; do
    mvn --quiet dependency:copy -Dartifact=org.scala-lang:scala-$part:2.13.14 -DoutputDirectory=scala
done
java -cp 'scala/*' scala.tools.nsc.Main -usejavacp -d scala "$parsers/Outline.scala"
mkdir -p hcl && cp "$parsers/outline-hcl.go" hcl
(cd hcl && go mod init outline && go get github.com/hashicorp/hcl/v2/hclsyntax@v2.24.0 && go build -o ../outline-hcl)
cp -RT "$parsers/outline-rust" outline-rust
cargo build --quiet --manifest-path outline-rust/Cargo.toml --target-dir rust
go build -o outline-go "$parsers/outline.go"
roslyn=$(echo conda/lib/dotnet/sdk/*/Roslyn/bincore)
cp "$roslyn/Microsoft.CodeAnalysis.dll" "$roslyn/Microsoft.CodeAnalysis.CSharp.dll" .
cp "$roslyn/csc.runtimeconfig.json" Outline.runtimeconfig.json
DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 conda/lib/dotnet/dotnet "$roslyn/csc.dll" -nologo -out:Outline.dll "$parsers/Outline.cs" \
    $(printf -- '-r:%s ' Microsoft.CodeAnalysis*.dll conda/lib/dotnet/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll)
