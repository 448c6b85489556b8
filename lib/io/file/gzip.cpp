#include "file/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

namespace meshweld::io {
namespace {

/// Meshes pack 3 to 30 times. Anything may grow to the floor.
constexpr u64 most_expansion = 200;
constexpr u64 expansion_floor = u64{1} << 28;
constexpr u64 most_per_call = u64{1} << 24;

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B\x08"); }

/// Runs one step of zlib, whose counts are 32-bit, from `in` to the end of `out`.
template <class Out, class Step>
int pump(z_stream& stream, std::string_view& in, Out& out, u64 room, const Step& step) {
  const std::size_t size = out.size();
  out.resize(size + room);
  const auto offered = static_cast<uInt>(std::min<u64>(in.size(), most_per_call));
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = offered;
  stream.next_out = reinterpret_cast<Bytef*>(out.data() + size);
  stream.avail_out = static_cast<uInt>(room);
  const int status = step();
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  in.remove_prefix(offered - stream.avail_in);
  out.erase(out.end() - stream.avail_out, out.end());
  return status;
}

}  // namespace

bool unpack_gzip(Source& source) {
  std::string_view in = source.bytes();
  if (!is_gzip(in)) return false;
  const u64 limit = std::max(expansion_floor, most_expansion * in.size());
  z_stream stream{};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end(&stream, inflateEnd);
  Array<char> out;
  out.reserve(4 * in.size());
  for (;;) {
    const u64 room = std::clamp<u64>(out.size(), 1 << 16, most_per_call);
    const int status = pump(stream, in, out, room, [&] { return inflate(&stream, Z_NO_FLUSH); });
    const u64 at = source.bytes().size() - in.size();
    if (source.on_unpacking) source.on_unpacking(out.size());
    if (out.size() > limit) {
      source.fail("the gzip data expands more than 200 times, past the limit; unpack it first", ErrorCode::too_large);
    }
    if (status == Z_BUF_ERROR) source.fail_at_byte(at, "the gzip data is truncated");
    if (status == Z_STREAM_END) {
      if (!is_gzip(in)) break;
      inflateReset(&stream);
    } else if (status != Z_OK) {
      source.fail_at_byte(
          at, message("the gzip data is damaged: {}", stream.msg != nullptr ? stream.msg : "cause unknown"));
    }
  }
  if (in.find_first_not_of('\0') != std::string_view::npos) source.lose("ignored the bytes after the gzip data");
  source.replace(std::move(out));
  return true;
}

std::optional<u64> gzip_unpacked_size(std::string_view ends, u64 size) {
  if (!is_gzip(ends)) return std::nullopt;
  // The last word counts only the last member, and only in 32 bits.
  const u64 last_word = ends.size() > sizeof(u32) ? load<u32>(&ends[ends.size() - sizeof(u32)]) : 0;
  return last_word >= size ? last_word : usual_gzip_ratio * size;
}

// No name, time or system, so that equal input gives equal bytes.
std::string GzipStream::header() { return {"\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10}; }

GzipStream::Piece GzipStream::pack(std::string_view bytes) {
  Piece piece{{}, crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), bytes.size()};
  z_stream stream{};
  if (deflateInit2(&stream, 4, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> end(&stream, deflateEnd);
  // A sync flush ends the piece on a whole byte without ending the stream.
  do {
    const int flush = bytes.size() > most_per_call ? Z_NO_FLUSH : Z_SYNC_FLUSH;
    pump(stream, bytes, piece.packed, 1 << 18, [&] { return deflate(&stream, flush); });
  } while (!bytes.empty() || stream.avail_out == 0);
  return piece;
}

void GzipStream::add(const Piece& piece) {
  checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.size));
  size_ += piece.size;
}

std::string GzipStream::trailer() const {
  const std::array words{static_cast<u32>(checksum_), static_cast<u32>(size_)};
  const std::string last_empty_block("\x03\0", 2);
  return last_empty_block + std::string(reinterpret_cast<const char*>(words.data()), sizeof words);
}

}  // namespace meshweld::io
