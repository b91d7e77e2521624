# shellcheck shell=bash
# What the launchers in this folder share. They set $root to the checkout before they read it.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "${0##*/}: $1" >&2
  exit 1
}

# Folders are compared too, so that a deleted source counts.
is_stale() {
  local jar=$1
  shift
  [[ ! -f $jar || -n $(cd "$root" && find pom.xml "$@" -newer "$jar" -print -quit) ]]
}

# build_if_stale JAR MODULE [MODULE_THAT_IT_USES...]
build_if_stale() {
  local jar=$1 module=$2 each inputs=()
  shift
  for each in "$@"; do
    inputs+=("$each/pom.xml" "$each/src/main")
  done
  is_stale "$jar" "${inputs[@]}" || return 0
  command -v mvn >/dev/null || fail "${jar##*/} has to be built, which needs Maven (mvn) on the PATH"
  echo "Building ${jar##*/}..." >&2
  (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip=true package -pl "$module" -am </dev/null >&2) ||
    fail "the build failed"
}

build_broker_if_stale() {
  build_if_stale "$root/server/cli/target/waypost.jar" server/{cli,cluster,http,broker,amqp,history,salvage,engine,store}
}

command -v "$java" >/dev/null || fail "cannot find $java: install Java 17 or later, or correct JAVA_HOME"
