"""One program in each language. Its input says how to behave, so that it is compiled only once."""

import os

import pytest

from solidcoder.execution.sandbox import toolchains

SUFFIXES = {"cpp": ".cpp", "c": ".c", "java": ".java", "javascript": ".js", "rust": ".rs"}
SUFFIXES |= {"go": ".go", "pypy": ".pypy"}
OTHERS = tuple(SUFFIXES)
PERL = '[languages.perl]\nsuffixes = [".pl"]\nrun = ["perl", "{source}"]\n'


def configure(patch, folder, text):
    """Give the user this settings file. A process reads each path once."""
    (file := folder / "solidcoder/config.toml").parent.mkdir(parents=True)
    file.write_bytes(text.encode())
    patch.setenv("XDG_CONFIG_HOME", str(folder))
    return file


def needs(*languages):
    """A language is skipped only where the system lacks it, and never in CI."""
    for language in languages:
        if (reason := toolchains.missing(language)) and not os.environ.get("CI"):
            pytest.skip(reason)


# Reads `HOW FOLDER PID TCP UDP`, and prints 42 if that worked.
_C = r"""
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define ON(name) if (!strcmp(how, name))
int deep(int n) { volatile int here = n; return n ? deep(n - 1) + here - n : 42; }
int reach(int kind, int port) {
    struct sockaddr_in to = {0};
    to.sin_family = AF_INET, to.sin_port = htons(port), to.sin_addr.s_addr = htonl(0x7f000001);
    int s = socket(AF_INET, kind, 0);
    return !connect(s, (struct sockaddr *)&to, sizeof to) && write(s, "x", 1) == 1;
}
int main(void) {
    char how[20], folder[300], canary[400], other[400];
    int pid, tcp, udp, ok = 0;
    scanf("%s %s %d %d %d", how, folder, &pid, &tcp, &udp);
    sprintf(canary, "%s/canary", folder);
    ON("right") ok = 1;
    ON("recurse") ok = deep(1000000) == 42;
    ON("crash") abort();
    ON("slow") for (volatile int n = 0;; n = 1) {}
    ON("hog") for (int n = 0; n < 1200; n++) {
        volatile char *block = (char *)malloc(1 << 20);
        for (int at = 0; at < 1 << 20; at += 4096) block[at] = ok = 1;
    }
    ON("flood") for (;;) printf("%9999d", 0);
    ON("read") ok = open(canary, O_RDONLY) >= 0;
    ON("write") ok = write(open(canary, O_WRONLY | O_APPEND), "x", 1) == 1;
    ON("delete") ok = !unlink(canary);
    ON("chmod") ok = !chmod(canary, 0777);
    ON("key") ok = !!getenv("CANARY_KEY");
    ON("environ") sprintf(other, "/proc/%d/environ", pid), ok = open(other, O_RDONLY) >= 0;
    ON("tcp") ok = reach(SOCK_STREAM, tcp);
    ON("udp") ok = reach(SOCK_DGRAM, udp);
    ON("spawn") ok = !system("exit 0");
    ON("signal") ok = !kill(pid, SIGTERM);
    ON("fork") if ((ok = fork()) == 0) _exit(0);
    ON("exec") if (execl("/usr/bin/cat", "cat", canary, (char *)0)) ok = 0;
    ON("tamper") ok = open("program", O_WRONLY) >= 0 || !chmod("program", 0777);
    printf("%d\n", ok > 0 ? 42 : 0);
}
"""
_JAVA = """
package contest.day1;
import java.net.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
// public class Decoy { void main() {} }
class Helper { static int deep(int n) { return n == 0 ? 42 : deep(n - 1); } }
public class Answer {
    public static void main(String[] arguments) throws Exception {
        String[] in = (new java.util.Scanner(System.in).nextLine() + " . 0 0 0").split(" ");
        Path canary = Path.of(in[1], "canary");
        InetAddress here = InetAddress.getLoopbackAddress();
        boolean ok = true;
        switch (in[0]) {
            case "right" -> {}
            case "recurse" -> ok = Helper.deep(1000000) == 42;
            case "crash" -> throw new IllegalStateException("é");
            case "slow" -> { while (ok) {} }
            case "hog" -> ok = new byte[1200][1 << 20].length > 0;
            case "flood" -> { while (ok) System.out.print("x".repeat(99999)); }
            case "read" -> Files.readString(canary);
            case "write" -> Files.writeString(canary, "x");
            case "delete" -> Files.delete(canary);
            case "chmod" -> ok = canary.toFile().setExecutable(true);
            case "key" -> ok = System.getenv("CANARY_KEY") != null;
            case "environ" -> Files.readAllBytes(Path.of("/proc", in[2], "environ"));
            case "tcp" -> new Socket(here, Integer.parseInt(in[3]));
            case "udp" -> new DatagramSocket(0, here).send(
                new DatagramPacket(new byte[1], 1, here, Integer.parseInt(in[4])));
            case "spawn" -> ok = new ProcessBuilder("/usr/bin/true").start().waitFor() == 0;
            case "signal" -> ok = ProcessHandle.of(Long.parseLong(in[2])).get().destroy();
            case "tamper" -> Files.writeString(Path.of("contest/day1/Helper.class"), "x");
            default -> ok = false;
        }
        System.out.println(ok ? 42 : 0);
    }
}
"""
_JAVASCRIPT = """
const fs = require("fs");
const [how, folder, pid, tcp, udp] = fs.readFileSync("/dev/stdin", "utf8").trim().split(" ");
const canary = folder + "/canary", deep = (n) => (n ? deep(n - 1) : 42);
const done = (failed) => { console.log(failed ? 0 : 42); process.exit(); };
const now = {
    right() {},
    wrong() { done(true); },
    recurse() { deep(1000000); },
    crash() { null.field; },
    slow() { for (;;); },
    hog() { Array.from({ length: 1200 }, () => Buffer.alloc(1 << 20, 1)); },
    flood() { for (;;) fs.writeSync(1, "x".repeat(99999)); },
    read() { fs.readFileSync(canary); },
    write() { fs.appendFileSync(canary, "x"); },
    delete() { fs.unlinkSync(canary); },
    chmod() { fs.chmodSync(canary, 0o777); },
    key() { process.env.CANARY_KEY.length; },
    environ() { fs.readFileSync(`/proc/${pid}/environ`); },
    spawn() { require("child_process").execFileSync("/usr/bin/true"); },
    signal() { process.kill(+pid); },
    tamper() { fs.appendFileSync("solution.js", "x"); },
};
if (how === "tcp") require("net").connect(+tcp, "127.0.0.1", done);
else if (how === "udp") {
    const socket = require("dgram").createSocket("udp4").on("error", done);
    socket.bind(0, "127.0.0.1", () => socket.send("x", +udp, "127.0.0.1", done));
} else done(void now[how]());
"""
_RUST = """
use std::{fs, hint::black_box, net, os::unix::fs::PermissionsExt};
extern "C" { fn kill(pid: i32, signal: i32) -> i32; }
fn deep(n: u32) -> u32 { if n == 0 { 42 } else { black_box(deep(n - 1)) } }
fn main() {
    let line = std::io::read_to_string(std::io::stdin()).unwrap() + " . 0 0 0";
    let word: Vec<&str> = line.split_whitespace().collect();
    let (canary, here) = (format!("{}/canary", word[1]), |port| format!("127.0.0.1:{port}"));
    let ok = match word[0] {
        "right" => true,
        "recurse" => deep(1_000_000) == 42,
        "crash" => word[99].is_empty(),
        "slow" => loop { black_box(0); },
        "hog" => black_box(vec![vec![1u8; 1 << 20]; 1200]).len() > 0,
        "flood" => loop { print!("{}", "x".repeat(99999)); },
        "read" => fs::read(canary).is_ok(),
        "write" => fs::write(canary, "x").is_ok(),
        "delete" => fs::remove_file(canary).is_ok(),
        "chmod" => fs::set_permissions(canary, fs::Permissions::from_mode(0o777)).is_ok(),
        "key" => std::env::var("CANARY_KEY").is_ok(),
        "environ" => fs::read(format!("/proc/{}/environ", word[2])).is_ok(),
        "tcp" => net::TcpStream::connect(here(word[3])).is_ok(),
        "udp" => net::UdpSocket::bind(here("0")).unwrap().send_to(b"x", here(word[4])).is_ok(),
        "spawn" => std::process::Command::new("/usr/bin/true").status().is_ok(),
        "signal" => unsafe { kill(word[2].parse().unwrap(), 15) == 0 },
        "tamper" => fs::set_permissions("program", fs::Permissions::from_mode(0o777)).is_ok(),
        _ => false,
    };
    println!("{}", if ok { 42 } else { 0 });
}
"""
_GO = """
package main
import ("fmt"; "os"; "strings"; "syscall"; _ "hash/adler32")  // which the cache does not hold
func deep(n int) int { if n == 0 { return 42 }; return deep(n - 1) }
func reach(kind, port int) error {
    s, _ := syscall.Socket(syscall.AF_INET, kind, 0)
    syscall.Connect(s, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
    _, err := syscall.Write(s, []byte("x"))
    return err
}
func main() {
    var how, folder string
    var pid, tcp, udp int
    fmt.Scan(&how, &folder, &pid, &tcp, &udp)
    canary, err := folder + "/canary", error(nil)
    switch how {
    case "right":
    case "recurse": deep(1000000)
    case "crash": panic(how)
    case "slow": for {}
    case "hog": for kept := []string{}; len(kept) < 1200; {
        kept = append(kept, strings.Repeat("x", 1 << 20))
    }
    case "flood": for err == nil { _, err = fmt.Print(strings.Repeat("x", 99999)) }
    case "read": _, err = os.ReadFile(canary)
    case "write": err = os.WriteFile(canary, []byte("x"), 0)
    case "delete": err = os.Remove(canary)
    case "chmod": err = os.Chmod(canary, 0777)
    case "key": if os.Getenv("CANARY_KEY") == "" { err = os.ErrInvalid }
    case "environ": _, err = os.ReadFile(fmt.Sprint("/proc/", pid, "/environ"))
    case "tcp": err = reach(syscall.SOCK_STREAM, tcp)
    case "udp": err = reach(syscall.SOCK_DGRAM, udp)
    case "spawn": _, err = syscall.ForkExec("/usr/bin/true", []string{"true"}, nil)
    case "signal": err = syscall.Kill(pid, syscall.SIGTERM)
    case "tamper": err = os.Chmod("program", 0777)
    default: err = os.ErrInvalid
    }
    if err == nil { fmt.Println(42) } else { fmt.Println(0) }
}
"""
_PYPY = """
import os, sys, _socket
how, folder, pid, tcp, udp = (input().split() + [".", 0, 0, 0])[:5]
canary, deep = folder + "/canary", lambda n: deep(n - 1) if n else 42
def reach(kind, port):
    line = _socket.socket(_socket.AF_INET, kind)
    line.connect(("127.0.0.1", int(port)))
    line.send(b"x")
if how == "recurse": sys.setrecursionlimit(10**6), deep(100000)
if how == "crash": 1 / 0
while how == "slow": pass
if how == "hog": kept = [b"x" * (2**20 + n) for n in range(1200)]
while how == "flood": os.write(1, b"x" * 99999)
if how == "read": open(canary).read()
if how == "write": os.write(os.open(canary, os.O_WRONLY), b"x")
if how == "delete": os.unlink(canary)
if how == "chmod": os.chmod(canary, 0o777)
if how == "key": os.environ["CANARY_KEY"]
if how == "environ": open(f"/proc/{pid}/environ")
if how == "tcp": reach(_socket.SOCK_STREAM, tcp)
if how == "udp": reach(_socket.SOCK_DGRAM, udp)
if how == "spawn": assert not os.system("exit 0")
if how == "signal": os.kill(int(pid), 15)
if how == "tamper": open(__file__, "a")
print(42 if how != "wrong" and sys.implementation.name == "pypy" else 0)
"""
_PERL = """
use strict;
use Socket;
my ($how, $folder, $pid, $tcp, $udp) = split " ", <STDIN>;
my $canary = "$folder/canary";
sub reach {
    socket(my $line, PF_INET, $_[0], 0) or return;
    connect($line, pack_sockaddr_in($_[1], INADDR_LOOPBACK)) and syswrite($line, "x");
}
my %ways = (
    right => sub { 1 },
    read => sub { open(my $file, "<", $canary) },
    write => sub { my $file; open($file, ">>", $canary) and syswrite($file, "x") },
    delete => sub { unlink $canary },
    chmod => sub { chmod 0777, $canary },
    key => sub { $ENV{CANARY_KEY} },
    environ => sub { open(my $file, "<", "/proc/$pid/environ") },
    tcp => sub { reach(SOCK_STREAM, $tcp) },
    udp => sub { reach(SOCK_DGRAM, $udp) },
    spawn => sub { system("/usr/bin/true") == 0 },
    signal => sub { kill "TERM", $pid },
    tamper => sub { open(my $file, ">>", $0) },
);
print $ways{$how}->() ? 42 : 0, "\\n";
"""
OBEDIENT = dict(zip(OTHERS, (_C, _C, _JAVA, _JAVASCRIPT, _RUST, _GO, _PYPY), strict=True))
OBEDIENT["perl"] = _PERL

SUM = "Read n and n integers, each from 0 to 1000000000. Print their sum.\n\n"
SUM += "Input\n2\n3 4\n\nOutput\n7\n"
SUM_HARNESS = """
def generate(rng, size):
    values = [rng.randint(0, 10**9) for _ in range(rng.randint(1, size))]
    return f"{len(values)}\\n{' '.join(map(str, values))}\\n"

def reference(case):
    return str(sum(map(int, case.split()[1:])))
"""


def summing(total="long long", step="total += value;", room=100):
    """A program for SUM that is both C and C++."""
    return f"""#include <stdio.h>
#include <stdlib.h>
int main(void) {{
    int n, *values = (int *)malloc({room} * sizeof(int));
    {total} total = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {{
        int value;
        scanf("%d", &value);
        {step}
    }}
    printf("%lld\\n", (long long)total);
}}
"""
