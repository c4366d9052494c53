// OpenCV and Outboard work on the same page-locked pixels, without a copy.
#include <iostream>
#include <opencv2/core.hpp>
#include <outboard/outboard.hpp>

int main() try {
  using outboard::PinnedMatrix;

  PinnedMatrix image(cv::Size(64, 48), CV_32FC3);
  cv::Mat pixels = image.header<cv::Mat>();
  cv::randu(pixels, cv::Scalar::all(0), cv::Scalar::all(1));

  // This constructor does copy.
  const cv::Mat sepia = (cv::Mat_<float>(3, 3) << 0.131, 0.534, 0.272,  // blue
                         0.168, 0.686, 0.349,                           // green
                         0.189, 0.769, 0.393);                          // red
  const PinnedMatrix colours(sepia);

  // With a row for each pixel, a change of colours is a product of matrices.
  PinnedMatrix toned(image.size(), image.type());
  const int count = image.rows() * image.columns();
  outboard::gemm(1, image.reshape(1, count).view<float>(), transposed(colours.view<float>()), 0,
                 toned.reshape(1, count).view<float>());

  cv::Mat expected;
  cv::transform(pixels, expected, sepia);
  const double error = cv::norm(toned.header<cv::Mat>(), expected, cv::NORM_INF);
  std::cout << (image.is_page_locked() ? "Page-locked" : "Ordinary") << " memory; off by " << error
            << "\n";
  return pixels.data == image.data() && error < 1e-5 ? 0 : 1;
} catch (const outboard::Error& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
