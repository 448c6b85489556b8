// renderer MODEL.obj IMAGE.ppm [--unwelded]
// Loads an OBJ with tinyobjloader, welds it, frames it by its bounds and draws it indexed, with no window.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <tiny_obj_loader.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <meshweld/bounds.hpp>
#include <meshweld/tinyobj.hpp>

namespace {

constexpr int side = 384;

constexpr const char* vertex_shader = R"(#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 color;
uniform vec4 sphere;
out vec3 seen, turned, tint;
out vec2 checker;
const mat3 view = mat3(0.8, -0.28, 0.53, 0.0, 0.882, 0.471, -0.6, -0.376, 0.706);
void main() {
  seen = view * (position - sphere.xyz) / sphere.w;
  turned = view * normal;
  checker = uv * 8.0;
  tint = color;
  gl_Position = vec4(seen.xy, -seen.z, 1.0);
})";

constexpr const char* fragment_shader = R"(#version 300 es
precision highp float;
in vec3 seen, turned, tint;
in vec2 checker;
uniform vec3 diffuse;
out vec4 pixel;
void main() {
  vec3 facet = cross(dFdx(seen), dFdy(seen));
  float light = abs(dot(normalize(turned == vec3(0) ? facet : turned), vec3(0.3, 0.5, 0.81)));
  float square = mod(floor(checker.x) + floor(checker.y), 2.0);
  pixel = vec4(diffuse * tint * (0.25 + 0.75 * light) * (1.0 - 0.3 * square), 1.0);
})";

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

void start_gl() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  const EGLint wanted[] = {
      EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_RED_SIZE, 8, EGL_DEPTH_SIZE, 24,
      EGL_NONE};
  const EGLint size[] = {EGL_WIDTH, side, EGL_HEIGHT, side, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint found = 0;
  require(
      eglInitialize(display, nullptr, nullptr) && eglChooseConfig(display, wanted, &config, 1, &found) && found == 1,
      "EGL has no display");
  EGLSurface surface = eglCreatePbufferSurface(display, config, size);
  require(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, nullptr, version)),
          "EGL has no context");
}

GLuint use_program() {
  const GLuint program = glCreateProgram();
  for (const auto& [stage, source] :
       {std::pair{GL_VERTEX_SHADER, vertex_shader}, {GL_FRAGMENT_SHADER, fragment_shader}}) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glUseProgram(program);
  return program;
}

template <class T>
void upload(GLenum target, const std::vector<T>& data) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(data.size() * sizeof(T)), data.data(), GL_STATIC_DRAW);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
const void* offset(std::size_t bytes) { return reinterpret_cast<const void*>(bytes); }

void describe(const meshweld::VertexLayout& layout) {
  const auto attribute = [&](GLuint location, GLint numbers, std::optional<std::size_t> at, float otherwise) {
    if (!at) return glVertexAttrib3f(location, otherwise, otherwise, otherwise);
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, numbers, GL_FLOAT, GL_FALSE, static_cast<GLsizei>(layout.stride), offset(*at));
  };
  attribute(0, 3, 0, 0);
  attribute(1, 3, layout.normal_offset, 0);
  attribute(2, 2, layout.uv_offset, 0);
  attribute(3, 3, layout.color_offset, 1);
}

void frame(GLuint program, const meshweld::Bounds& box) {
  const auto middle = [&](int axis) { return static_cast<float>((box.min[axis] + box.max[axis]) / 2); };
  const double diagonal = std::hypot(box.max[0] - box.min[0], box.max[1] - box.min[1], box.max[2] - box.min[2]);
  glUniform4f(glGetUniformLocation(program, "sphere"), middle(0), middle(1), middle(2),
              static_cast<float>(0.52 * diagonal));
}

/// For comparison: a vertex for each corner, in the same layout, made without meshweld.
std::vector<float> unwelded(const tinyobj::ObjReader& obj, const meshweld::VertexLayout& layout) {
  std::vector<float> soup;
  const auto add = [&](const std::vector<float>& values, int row, int width) {
    for (int c = 0; c < width; ++c) soup.push_back(row < 0 ? 0 : values[row * width + c]);
  };
  for (const tinyobj::shape_t& shape : obj.GetShapes()) {
    for (const tinyobj::index_t& corner : shape.mesh.indices) {
      add(obj.GetAttrib().vertices, corner.vertex_index, 3);
      if (layout.normal_offset) add(obj.GetAttrib().normals, corner.normal_index, 3);
      if (layout.uv_offset) add(obj.GetAttrib().texcoords, corner.texcoord_index, 2);
      if (layout.color_offset) add(obj.GetAttrib().colors, corner.vertex_index, 3);
    }
  }
  return soup;
}

void save_image(const char* path) {
  std::vector<char> pixels(4 * side * side);
  glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  require(glGetError() == GL_NO_ERROR, "OpenGL failed");
  std::ofstream file(path, std::ios::binary);
  file << "P6 " << side << " " << side << " 255\n";
  for (int p = 0; p < side * side; ++p) file.write(&pixels[4 * ((side - 1 - p / side) * side + p % side)], 3);
  require(file.flush().good(), std::string("cannot write ") + path);
}

}  // namespace

int main(int argc, char** argv) try {
  const bool indexed = argc == 3;
  require(indexed || (argc == 4 && argv[3] == std::string("--unwelded")),
          "usage: renderer MODEL.obj IMAGE.ppm [--unwelded]");
  tinyobj::ObjReader obj;
  if (!obj.ParseFromFile(argv[1])) throw std::runtime_error(obj.Error());
  const auto mesh = meshweld::weld_tinyobj(obj.GetAttrib(), obj.GetShapes());
  const meshweld::Bounds box = meshweld::bounds(mesh.positions());

  start_gl();
  const GLuint program = use_program();
  upload(GL_ARRAY_BUFFER, indexed ? mesh.vertices : unwelded(obj, mesh.layout));
  upload(GL_ELEMENT_ARRAY_BUFFER, mesh.indices);
  describe(mesh.layout);
  frame(program, box);
  glEnable(GL_DEPTH_TEST);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  for (const meshweld::Draw& draw : mesh.draws) {
    const float grey[] = {0.8F, 0.8F, 0.8F};
    glUniform3fv(glGetUniformLocation(program, "diffuse"), 1,
                 draw.material < 0 ? grey : obj.GetMaterials()[draw.material].diffuse);
    const auto count = static_cast<GLsizei>(draw.index_count);
    indexed ? glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_INT, offset(4 * draw.first_index))
            : glDrawArrays(GL_TRIANGLES, static_cast<GLint>(draw.first_index), count);
  }
  save_image(argv[2]);
  std::printf("%zu corners, %s vertices, on %s\n", mesh.indices.size(), std::to_string(mesh.positions().count).c_str(),
              reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
