// Whatever goes wrong, an earlier output stays whole and nothing is left lying about.
#include <unistd.h>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

class Faults : public CommandTest {
 protected:
  Faults() { folder.put("out.obj", "earlier"); }

  void expect_untouched(std::set<std::string> others = {}) {
    others.insert("out.obj");
    EXPECT_EQ(folder.names(), others);
    EXPECT_EQ(folder.get("out.obj"), "earlier");
  }
};

TEST_F(Faults, ABadInput) {
  EXPECT_EQ(error_of("printf 'v 0 0 0\\nf 1 1 90\\n' | meshweld - -o out.obj --remap r.npy"),
            "meshweld: standard input:2: face uses vertex 90, but there are 1\n");
  expect_untouched();
}

TEST_F(Faults, NoRoomToWrite) {
  EXPECT_THAT(error_of("ulimit -f 1; meshweld $DATA/torus.stl -o out.obj"),
              HasSubstr("out.obj: cannot write: File too large"));
  EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o out.obj --remap /dev/full"), HasSubstr("No space left"));
  expect_untouched();
}

TEST_F(Faults, AClosedPipe) {
  EXPECT_THAT(error_of("seq 100000 | sed 's/.*/v & 0 0/' | meshweld - -o - | true; exit ${PIPESTATUS[2]}"),
              HasSubstr("standard output: cannot write: Broken pipe"));
}

TEST_F(Faults, AFolderThatCannotBeWritten) {
  EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o absent/a.obj"),
              HasSubstr("absent/a.obj: cannot write: its folder does not exist"));
  EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o out.obj/a.obj"), HasSubstr("Not a directory"));
  if (geteuid() != 0) {
    EXPECT_THAT(error_of("chmod a-w out.obj; meshweld $DATA/torus.stl -o out.obj"), HasSubstr("Permission denied"));
  }
  expect_untouched();
}

TEST_F(Faults, AnInterruptWhileTheOutputIsOpen) {
  // The remap is a pipe that nobody reads, so the run stops there with its output open.
  const Outcome run =
      sh("mkfifo pipe; env --default-signal meshweld $DATA/torus.stl -o out.obj --remap pipe & "
         "until ls -l /proc/$!/fd | grep -qF \"$PWD/\"; do sleep 0.01; done; kill -INT $!; wait $!");
  EXPECT_EQ(run.status, 128 + SIGINT);
  EXPECT_THAT(run.err, HasSubstr("meshweld: interrupted"));
  expect_untouched({"pipe"});
}

TEST_F(Faults, AWeldInParts) {
  const std::string weld = "meshweld --memory-limit 4K -o out.obj $DATA/torus.stl ";
  EXPECT_THAT(error_of("ulimit -f 100; " + weld), HasSubstr("cannot write a temporary file: File too large"));
  EXPECT_THAT(error_of(weld + "--temp-dir absent"), HasSubstr("absent: cannot make a temporary file"));
  EXPECT_THAT(error_of(weld + "absent.stl"), HasSubstr("absent.stl: cannot open"));
  EXPECT_THAT(error_of(weld + "--stitch"),
              HasSubstr("does not fit --memory-limit as a whole, and --stitch cannot work in parts"));
  // A file with holes takes no room, but its temporary files would.
  EXPECT_THAT(error_of("truncate -s $(( $(df -B1 --output=avail . | tail -1) + 2**30 )) huge.stl;"
                       "meshweld --memory-limit 16G huge.stl -o out.obj; status=$?; rm huge.stl; exit $status"),
              HasSubstr("MiB are free; --temp-dir names another folder"));
  expect_untouched();
}

TEST_F(Faults, AKillWhileThePartsAreOnTheDisk) {
  // The remap is a pipe that is full, so the run stops there, after the weld.
  const Outcome run =
      sh("seq 30000 | sed 's/.*/v & 0 0/' >a.obj; mkfifo pipe; exec 3<>pipe;"
         "meshweld a.obj --memory-limit 1M -o out.obj --remap pipe & head -c 1 <&3; kill -KILL $!; wait $!");
  EXPECT_EQ(run.status, 128 + SIGKILL);
  expect_untouched({"a.obj", "pipe"});
}

TEST_F(Faults, ALackOfMemory) {
#ifdef MESHWELD_SANITIZED
  GTEST_SKIP() << "a sanitizer cannot start under a memory limit";
#endif
  EXPECT_THAT(error_of("ulimit -v 200000; yes 'v 0 0 0' | meshweld - -o out.obj"), HasSubstr("out of memory"));
  expect_untouched();
}

TEST_F(Faults, OverwritingKeepsPermissionsLinksAndDevices) {
  EXPECT_EQ(sh("chmod 604 out.obj; ln -s out.obj link.obj; ln -s new.obj dangling.obj; ln -s /dev/null null.obj;"
               "for o in link.obj dangling.obj null.obj; do meshweld -q $DATA/torus.stl -o $o; done;"
               "cmp out.obj new.obj && test -L link.obj -a -L dangling.obj -a -c null.obj && stat -c %a out.obj")
                .out,
            "604\n");
  EXPECT_EQ(sh("cp $DATA/torus.stl a.stl && meshweld a.stl -o a.stl && cmp a.stl $DATA/torus.stl").status, 0);
}

}  // namespace
}  // namespace meshweld::test
